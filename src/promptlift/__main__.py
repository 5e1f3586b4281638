from promptlift.cli import main

main()
