# A template's `ask` is the task. `count` is a text for the word counter, and `calculate` an
# expression for the calculator, in which `words` is that count. With neither, `answer` is the gold.
pools:
  name: [Amara, Tobias, Mei, Rafael, Priya, Declan, Yasmin, Henrik, Chiara, Kwame, Noor, Freya]
  few: [3, 4, 6, 7, 8, 9]
  dozen: [11, 12, 13, 14, 16, 17, 18, 19]
  tens: [23, 27, 34, 38, 43, 47, 56, 59, 64, 73, 78, 86]
  hundreds: [137, 186, 243, 298, 364, 419, 527, 583, 671, 748, 836, 917]
  thousands: [1284, 2357, 3469, 4718, 5836, 6127, 7593, 8642, 9371]
  large: [23418, 37659, 48273, 56914, 64387, 71526, 89143]
  price: [3.45, 4.85, 6.29, 7.95, 12.75, 14.35, 18.65, 23.49, 27.85]
  rate: [1.08, 1.17, 1.23, 1.34, 1.46, 1.62]
  opening:
    - The ferry left late because of the fog.
    - Our neighbour has started keeping bees on the roof of her garage.
    - Nobody expected the meeting to finish before lunch.
    - A fox crossed the empty car park just after dawn.
    - The new library opens its doors to the public next week.
    - Rain had been falling on the valley since early morning.
    - My grandfather repaired clocks for most of his life.
    - The kitchen smelled of burnt toast and fresh coffee.
    - Half of the team was still stuck at the airport.
    - We found the old map folded inside a cookery book.
    - The market was unusually quiet for a Saturday.
    - Someone had left a piano on the pavement outside the station.
    - The orchestra tuned up while the hall slowly filled.
  middle:
    - People stopped to look, and a few of them took pictures.
    - It was the sort of thing that the whole town would talk about for days.
    - I made a note of it and then forgot where I had put the note.
    - The children wanted to know why, but no one could tell them.
    - There was little to do except wait and see what happened next.
    - A reporter from the local paper rang to ask for details.
    - My sister said that she had seen it all before.
    - At the time it did not seem very important.
    - Later we argued about it over a pot of tea.
    - The dog, as usual, paid no attention at all.
    - I wrote to an old friend about it that same evening.
  ending:
    - By nightfall everything was back to normal.
    - We still laugh about it whenever we meet.
    - Perhaps next year will be different.
    - In the end we walked home along the river.
    - That, at least, is how I remember it.
    - The rest of the story can wait for another day.
    - Then the phone rang and the moment was gone.
    - I would not have missed it for anything.
    - Nothing more was ever said on the subject.
    - It made a welcome change from the usual routine.

templates:
  calculator one-step:
    - {ask: "What is {thousands} times {hundreds}?", calculate: "{thousands} * {hundreds}"}
    - {ask: "Divide {large} by {tens}.", calculate: "{large} / {tens}"}
    - {ask: "Add up {large}, {thousands}, {thousands2} and {hundreds}.", calculate: "{large} + {thousands} + {thousands2} + {hundreds}"}
    - {ask: "What is the square of {hundreds}?", calculate: "{hundreds} * {hundreds}"}
    - {ask: "A warehouse holds {hundreds} pallets with {tens} boxes on each. How many boxes is that?", calculate: "{hundreds} * {tens}"}
    - {ask: "{name} buys {tens} notebooks at ${price} each. What is the total in dollars?", calculate: "{tens} * {price}"}
    - {ask: "A town had {large} residents, and {thousands} moved away. How many remain?", calculate: "{large} - {thousands}"}
    - {ask: "One euro buys {rate} dollars. How many dollars do {thousands} euros buy?", calculate: "{thousands} * {rate}"}
    - {ask: "A bill of ${thousands} is split equally among {dozen} people. How many dollars does each pay?", calculate: "{thousands} / {dozen}"}
    - {ask: "A field is {hundreds} metres long and {tens} metres wide. What is its area in square metres?", calculate: "{hundreds} * {tens}"}
    - {ask: "A lorry covered {thousands} km in {tens} days. How many kilometres a day did it average?", calculate: "{thousands} / {tens}"}
    - {ask: "A mile is 1.609 km. How many kilometres are {hundreds} miles?", calculate: "{hundreds} * 1.609"}
    - {ask: "A printer turns out {tens} pages a minute. How many minutes does it need for {large} pages?", calculate: "{large} / {tens}"}
    - {ask: "The odometer read {thousands} when I bought the car and reads {large} now. How far has it gone since?", calculate: "{large} - {thousands}"}
  calculator percentage:
    - {ask: "What is {tens}% of {large}?", calculate: "{large} * {tens} / 100"}
    - {ask: "A sofa costs ${thousands} before a discount of {dozen}%. What is the sale price in dollars?", calculate: "{thousands} * (100 - {dozen}) / 100"}
    - {ask: "Add {dozen}% tax to an invoice of ${hundreds}. What is the total in dollars?", calculate: "{hundreds} * (100 + {dozen}) / 100"}
    - {ask: "Of {thousands} visitors, {hundreds} bought something. What percentage is that?", calculate: "{hundreds} / {thousands} * 100"}
    - {ask: "{name} earns ${large} and gets a rise of {few}%. What is the new salary in dollars?", calculate: "{large} * (100 + {few}) / 100"}
    - {ask: "A price of ${thousands} includes {dozen}% tax. What was it in dollars before tax?", calculate: "{thousands} * 100 / (100 + {dozen})"}
    - {ask: "Savings of ${thousands} earn {few}% a year, compounded yearly. How many dollars are there after two years?", calculate: "{thousands} * (1 + {few} / 100) * (1 + {few} / 100)"}
    - {ask: "An agent keeps {few}% of each sale. How many dollars is the commission on sales of ${large} and ${large2} together?", calculate: "({large} + {large2}) * {few} / 100"}
    - {ask: "A loan of ${large} carries simple interest of {few}% a year. How many dollars of interest build up in {dozen} years?", calculate: "{large} * {few} / 100 * {dozen}"}
  calculator multi-step:
    - {ask: "What is the mean of {hundreds}, {hundreds2}, {thousands} and {tens}?", calculate: "({hundreds} + {hundreds2} + {thousands} + {tens}) / 4"}
    - {ask: "A café sold {hundreds} lunches at ${price} and {tens} dinners at ${price2}. How many dollars did it take?", calculate: "{hundreds} * {price} + {tens} * {price2}"}
    - {ask: "A plumber charges ${tens} to come out and ${tens2} an hour. What do {dozen} hours cost in dollars?", calculate: "{tens} + {tens2} * {dozen}"}
    - {ask: "How many seconds are there in {tens} days?", calculate: "{tens} * 24 * 60 * 60"}
    - {ask: "Convert {hundreds} degrees Fahrenheit to Celsius.", calculate: "({hundreds} - 32) * 5 / 9"}
    - {ask: "A tank measures {hundreds} by {tens} by {tens2} centimetres. How many litres does it hold?", calculate: "{hundreds} * {tens} * {tens2} / 1000"}
    - {ask: "{name} has ${large} and spends ${hundreds} a week for {dozen} weeks. How many dollars are left?", calculate: "{large} - {hundreds} * {dozen}"}
    - {ask: "A van uses {dozen} litres per 100 km, and fuel costs ${rate} a litre. How many dollars does the fuel for {hundreds} km cost?", calculate: "{hundreds} / 100 * {dozen} * {rate}"}
    - {ask: "A recipe for {few} people needs {hundreds} grams of flour. How many grams are needed for {tens} people?", calculate: "{hundreds} / {few} * {tens}"}
    - {ask: "A heater draws {thousands} watts for {few} hours a day. How many kilowatt-hours does it use in {tens} days?", calculate: "{thousands} * {few} * {tens} / 1000"}
    - {ask: "Subtract {hundreds} from {thousands}, then multiply the result by {tens}.", calculate: "({thousands} - {hundreds}) * {tens}"}
    - {ask: "A triangular plot has a base of {hundreds} metres and a height of {tens} metres. What is its area in square metres?", calculate: "{hundreds} * {tens} / 2"}
    - {ask: "A theatre has {tens} rows of {tens2} seats, and {tens3} tickets are unsold. How many were sold?", calculate: "{tens} * {tens2} - {tens3}"}
    - {ask: "A car costs ${large}. After a deposit of ${thousands}, the rest is paid in {tens} equal parts. How many dollars is each?", calculate: "({large} - {thousands}) / {tens}"}
  calculator distractor:
    - {ask: "Bus {tens} makes {dozen} trips a day and carries {hundreds} people on each. How many people does it carry in a day?", calculate: "{dozen} * {hundreds}"}
    - {ask: "{name}, who is {tens}, runs {dozen} km a week. How many kilometres is that in {hundreds} weeks?", calculate: "{dozen} * {hundreds}"}
    - {ask: "Order {large} is for {hundreds} bolts at ${rate} each, packed in {few} boxes. What do the bolts cost in dollars?", calculate: "{hundreds} * {rate}"}
    - {ask: "A book has {hundreds} pages with {hundreds2} words on each. How many words does it contain?", calculate: "{hundreds} * {hundreds2}"}
    - {ask: "A typist manages {tens} words a minute. What is the word count after {hundreds} minutes?", calculate: "{tens} * {hundreds}"}
    - {ask: "A farm of {hundreds} hectares has {thousands} hens and {tens} goats. Each hen eats {tens2} kilos of feed a year. How many kilos do the hens eat in a year?", calculate: "{thousands} * {tens2}"}
  word-count:
    - {ask: 'How many words are in this text? "TEXT"', count: "{opening} {middle} {ending}"}
    - {ask: "Count the words:\nTEXT", count: "{opening} {middle} {middle2} {ending}"}
    - {ask: '"TEXT" What is the word count of that passage?', count: "{opening} {ending}"}
    - {ask: 'My editor wants to know the length in words of this opening: "TEXT"', count: "{opening} {middle}"}
    - {ask: 'A form asks how many words my statement has. It reads: "TEXT"', count: "I am applying because I enjoy <working with animals|solving practical problems|teaching young children to read> and have done so for {few} years."}
    - {ask: 'Give the number of words in the caption "TEXT".', count: "{name} and {name2} <on the beach at low tide|outside the town hall after the ceremony|with the cup that they won in the rain>"}
    - {ask: 'How long, in words, is this review? "TEXT"', count: "The room was <small but clean|noisy and far too warm|exactly as it looked in the pictures>, and {name} at the front desk could not have been more helpful."}
    - {ask: "Here is my diary entry.\n\nTEXT\n\nHow many words did I write?", count: "{opening} {middle} {middle2} {middle3} {ending}"}
    - {ask: 'word count pls: "TEXT"', count: "hi {name} running late <see you inside|start without me and save me a seat|the train has stopped in a field again> sorry"}
    - {ask: 'Tell me how many words this subject line uses: "TEXT"', count: "<Last chance to renew your membership before prices rise|A short update on the plans for the new playground|What we learned from a year of working without meetings>"}
    - {ask: '{name} dictated this note: "TEXT" How many words does the note have?', count: "Please <water the tomatoes|feed the cat twice a day|take the bins out on Thursday> while I am away, and leave the key with {name2} afterwards."}
    - {ask: 'I need the exact number of words in this product description: "TEXT"', count: "A <light and sturdy backpack|warm wool blanket with a plain hem|folding lamp> that is made to last and fits easily into a small car."}
  word-count distractor:
    - {ask: 'How many words are in the sentence "TEXT"?', count: "We sold {hundreds} tickets <on Monday|before the doors had even opened|in the first week> and {tens} more at the gate"}
    - {ask: 'Do not solve this, just count its words: "TEXT"', count: "What is {hundreds} times {tens} <exactly|to the nearest ten|if you work it out by hand>?"}
    - {ask: '{name} guesses that this has {hundreds} words. How many does it really have? "TEXT"', count: "{opening} {middle} {ending}"}
    - {ask: 'This is paragraph {few} of chapter {dozen}: "TEXT" How many words is it?', count: "{middle} {ending}"}
    - {ask: 'The sign says "TEXT". How many words are on it?', count: "Parking for {tens} cars <behind the hall|at the far end of the lane|on the left> until {few} in the evening"}
  both-tools:
    - {ask: 'A translator charges ${rate} a word. How many dollars does this cost? "TEXT"', count: "{opening} {middle} {ending}", calculate: "words * {rate}"}
    - {ask: 'My essay must reach {thousands} words. So far I have: "TEXT" How many more do I need?', count: "{opening} {middle}", calculate: "{thousands} - words"}
    - {ask: 'We will print this on {hundreds} cards: "TEXT" How many words get printed in total?', count: "{opening} {ending}", calculate: "words * {hundreds}"}
    - {ask: 'At {tens} words a minute, how many seconds does it take to type this? "TEXT"', count: "{opening} {middle} {middle2}", calculate: "words / {tens} * 60"}
    - {ask: 'An advert costs ${tens} plus ${price} a word. What is the price in dollars of "TEXT"?', count: "For sale, <one bicycle, hardly used|a pine table with six matching chairs|garden tools in good condition>, ask for {name} at the shop", calculate: "{tens} + words * {price}"}
    - {ask: 'What percentage of a limit of {hundreds} words does this use? "TEXT"', count: "{opening} {middle} {ending}", calculate: "words / {hundreds} * 100"}
    - {ask: 'My draft has {large} words. How many will it have once I cut this passage? "TEXT"', count: "{middle} {middle2} {ending}", calculate: "{large} - words"}
    - {ask: 'Count the words in "TEXT" and multiply the count by {thousands}.', count: "{opening} {middle}", calculate: "words * {thousands}"}
    - {ask: 'A fee of ${hundreds} was paid for this text: "TEXT" How many dollars is that per word?', count: "{opening} {middle} {ending}", calculate: "{hundreds} / words"}
    - {ask: 'A report of {thousands} words gets this new ending: "TEXT" How many words does it have now?', count: "{middle} {ending}", calculate: "{thousands} + words"}
  no-tool knowledge:
    - {ask: "How many sides does <a hexagon|an octagon|a pentagon> have?", answer: "<6|8|5>"}
    - {ask: "How many days are there in <April|January|a leap year>?", answer: "<30|31|366>"}
    - {ask: "In which year did <the Second World War end|the Berlin Wall fall|people first land on the Moon>?", answer: "<1945|1989|1969>"}
    - {ask: "How many legs does <a spider|an ant|a horse> have?", answer: "<8|6|4>"}
    - {ask: "What is the atomic number of <carbon|oxygen|helium>?", answer: "<6|8|2>"}
    - {ask: "Which number does the Roman numeral <L|C|D> stand for?", answer: "<50|100|500>"}
    - {ask: "How many players does one <football (soccer)|basketball|indoor volleyball> team have in play at a time?", answer: "<11|5|6>"}
    - {ask: "Which HTTP status code means <Not Found|Forbidden|Internal Server Error>?", answer: "<404|403|500>"}
    - {ask: "How many <strings does a violin|keys does a standard piano|lines does a musical stave> have?", answer: "<4|88|5>"}
    - {ask: 'Write the word "<forty|seventeen|ninety>" in digits.', answer: "<40|17|90>"}
  no-tool lookup:
    - {ask: "{name} is in room {hundreds} and {name2} is in room {hundreds2}. Which room is {name} in?", answer: "{hundreds}"}
    - {ask: "The invoice shows a total of ${thousands}, due in {tens} days. What is the total in dollars?", answer: "{thousands}"}
    - {ask: "The word counter has already reported {thousands} words for my {dozen} pages. How many words did it report?", answer: "{thousands}"}
    - {ask: "The train leaves from platform {few} and takes {tens} minutes. Which platform should I go to?", answer: "{few}"}
    - {ask: "My calculator cost ${tens} and has {tens2} buttons. How many dollars did it cost?", answer: "{tens}"}
    - {ask: "Which is the largest of {hundreds}, {large} and {thousands}?", answer: "{large}"}
    - {ask: "Ticket {large} was opened by {name} and has {dozen} comments. What is the ticket's number?", answer: "{large}"}
    - {ask: "The label says to take {hundreds} grams of rice and simmer it for {dozen} minutes. How many grams of rice are needed?", answer: "{hundreds}"}
