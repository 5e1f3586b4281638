# A table has `fields`: a text, a category, a number and a flag. Its texts need quoting or escaping.
book:
  fields: [title, genre, pages, available]
  prefix: B
  range: [90, 700]
  categories: [crime, history, travel, poetry]
  texts: ['Salt, Smoke & Rain', 'Rivers: A History', 'The "Quiet" Year', '1964', 'Café at Dawn', 'North, Then West', Winter Roads]
product:
  fields: [name, aisle, stock, organic]
  prefix: P
  range: [0, 400]
  categories: [bakery, dairy, pantry, frozen]
  texts: ['Oats, rolled', 'Mac & cheese', 'Pizza 12" thin', 'Crème fraîche', 'Tea: green', 'Rice, brown', Rye bread]
employee:
  fields: [name, team, desk, remote]
  prefix: E
  range: [100, 480]
  categories: [R&D, sales, legal, support]
  texts: ['Okafor, Ada', "O'Neill, Sean", 'Müller, Jana', 'Tanaka, Rei', 'Silva, João', 'Robert "Bob" King', Mina Park]
ticket:
  fields: [subject, status, hours, urgent]
  prefix: T
  range: [1, 96]
  categories: [open, closed, waiting, on hold]
  texts: ['Error: disk full', 'Login fails, again', 'Total < 0 on invoice', '"Save" does nothing', 'Terms & conditions link', '404', 'Slow search, see #12']
flight:
  fields: [route, gate, seats, delayed]
  prefix: F
  range: [2, 240]
  categories: [A4, '07', C12, '015']
  texts: ['Oslo, via Riga', 'São Paulo direct', 'Rome & Naples', 'Lima: night service', 'Doha > Perth', 'Cork, seasonal', Accra direct]
sensor:
  fields: [place, unit, reading, active]
  prefix: S
  range: [-40, 120]
  categories: ['°C', '%', kPa, ppm]
  texts: ['Roof, north side', 'Lab #2', 'Boiler: inlet', 'Pump & valve room', 'Shed <old>', 'Cellar, rack 3', Main hall]
recipe:
  fields: [dish, course, minutes, vegan]
  prefix: R
  range: [5, 180]
  categories: [starter, main, dessert, side]
  texts: ['Leek & potato soup', 'Dal, slow-cooked', 'Jalapeño salsa', 'Pie: apple', '"Instant" noodles', 'Beans, two ways', Flatbread]
invoice:
  fields: [customer, currency, amount, paid]
  prefix: N
  range: [40, 9000]
  categories: [EUR, USD, NOK, JPY]
  texts: ['Hale & Sons', 'Brightwell, Inc.', 'Åker Marine', 'Studio "Nine"', '3030', 'Fenn, Lowe & Co', Torbay Print]
course:
  fields: [topic, room, students, online]
  prefix: C
  range: [6, 220]
  categories: ['101', B2, '009', Annex]
  texts: ['Logic: part 1', 'Law & society', 'Sound, light and heat', 'C# basics', 'Français', 'Maps, old and new', Statistics]
parcel:
  fields: [address, postcode, grams, fragile]
  prefix: K
  range: [50, 5000]
  categories: ['01067', '75011', '00184', '8001']
  texts: ['4 Mill Lane, Flat 2', 'Königstraße 18', 'c/o Wren & Co', 'Dock 7: rear gate', 'The "Old" Forge', '12 Rue Verte, 3e', 9 Elm Road]
# Any other entry is a nested document, with three choices for each value.
service:
  server: {host: [api.example.com, app.example.org, edge.example.net], port: [8080, 443, 9000], tls: [true, false, null]}
  database: {name: [orders, users, audit], version: ['14.10', '15.0', '16.2'], replicas: [[east], [east, west], []]}
  logging: {level: [debug, info, warning], pattern: ['%t: %m', '[%l] %m', '# %m'], keep_days: [7, 30, 90]}
pipeline:
  build: {image: ['python:3.12', 'node:22', 'rust:1.80'], cache: [true, false, null], steps: [[lint, test], [test], [lint, test, pack]]}
  trigger: {branch: [main, 'release/*', '*'], schedule: ['0 4 * * 1', '30 2 * * *', '@daily'], retries: [0, 2, 5]}
  deploy: {region: [north, south, central], share: [0.25, 0.5, 0.1], tag: ['1.10', '2.0', '007']}
profile:
  owner: {name: [Zoë Hart, Li Wen, Omar Said], phone: ['0155', '0142', '0199'], languages: [[en, fr], [zh], [ar, en]]}
  display: {theme: [dark, light, auto], colour: ['#336699', '#aa0044', '#00cc88'], zoom: [1.25, 0.75, 1.5]}
  alerts: {email: [true, false, null], quiet_from: ['22:00', '23:30', '21:15'], limit: [3, 10, 25]}
game:
  world: {map: [Ice Caves, 'Dunes: East', Old Harbour], seed: ['0042', '0917', '0003'], gravity: [9.8, 3.7, 1.6]}
  player: {lives: [3, 5, 1], items: [[rope, lamp], [], [key]], hardcore: [true, false, null]}
  audio: {volume: [40, 75, 100], track: ['Rain, Slowly', 'Theme #4', "Miner's Song"], channels: [[left, right], [mono], [left, right, rear]]}
