# A template is [source, reference summary]. Its slots are the facts that a summary must keep,
# so no name, number or date may stand outside a slot. No number is in two pools. The
# facts lie more than 170 characters apart, so that no excerpt passes for a summary.
pools:
  person: [Amara Nwosu, Tobias Lind, Mei Chou, Rafael Quintero, Priya Rao, Declan Murphy,
    Yasmin Farouk, Henrik Dahl, Chiara Bellini, Kwame Boateng, Noor Rahimi, Sakura Imai,
    Owen Pritchard, Leila Mansour, Freya Muir, Julien Moreau, Hana Novak, Imran Siddiqui,
    Callum Reid, Zeynep Aydin, Greta Hoffmann, Arjun Mehta, Minh Pham, Eleni Pappas, Rosa Delgado,
    Astrid Nyberg, Wei Zhang, Fatou Diallo, Gareth Bowen, Talia Rosen, Aroha Ngata, Ruth Abara]
  town: [Bakewell, Kelso, Ludlow, Tenby, Dunmore, Whitby, Corsham, Penrith, Marlow, Thurso, Bangor,
    Hexham, Morpeth, Frome, Nairn, Skipton, Truro, Brecon, Malton, Ripon]
  city: [Lisbon, Nairobi, Kyoto, Montreal, Kampala, Seville, Glasgow, Busan, Tallinn, Pune,
    Rotterdam, Wellington, Leipzig, Bergen, Turin, Denver, Lyon, Dakar, Brisbane, Porto]
  firm: [Norvale, Brightkiln, Halden Group, Corvessa, Tessaly, Pinegate, Hardwick Ltd, Lumora,
    Kestrel Works, Veltrane, Marrow & Finch, Belmont Partners, Quillon, Redmoor]
  street: [Mill Lane, Harbour Road, Castle Street, Elm Avenue, Station Road, Chapel Row, Quay Street]
  date: [2 February, 10 March, 15 April, 21 May, 23 June, 25 July, 27 August, 28 September,
    30 October, 20 November, 22 January, 26 March, 29 April, 31 May, 24 October]
  year: [1962, 1974, 1981, 1987, 1993, 1998, 2004, 2009, 2013]
  few: [3, 4, 5, 6, 7, 8, 9]
  dozen: [11, 12, 13, 14, 16, 17, 18, 19]
  tens: [32, 34, 36, 38, 42, 44, 47, 53, 56, 61]
  hundreds: [120, 145, 180, 235, 260, 310, 375, 420, 540, 615, 780]
  thousands: ["1,200", "2,450", "3,800", "4,600", "5,750", "7,300", "8,900", "9,400"]
  large: ["48,000", "65,000", "92,500", "130,000", "215,000", "340,000", "480,000"]
  decimal: ["1.4", "2.7", "3.2", "4.8", "5.5", "6.1", "7.9"]

templates:
  business:
    - - After months of rumours that nobody inside the company would confirm, {firm} has agreed to buy a smaller rival. Staff heard the news at a hastily called meeting, and most seemed relieved. The target, {firm2}, is valued at ${decimal} million. Lawyers still have a good deal of paperwork to get through, but the deal should close on {date}.
      - "{firm} will buy its rival {firm2} for ${decimal} million, with the deal due to close on {date}."
    - - It has been a hard season for manufacturers, with energy bills high and order books thin. Managers at {firm} say that they looked at every other option first. They will shut the plant in {town}, at a cost of {hundreds} jobs. The union called the decision short-sighted and has asked for talks before the last shift on {date}.
      - "{firm} will shut its {town} plant on {date}, cutting {hundreds} jobs."
    - - The search took far longer than the board had hoped, and several candidates are said to have withdrawn. In the end {firm} looked within its own ranks. Its next chief executive is {person}, who has spent {dozen} years there and is well liked on the shop floor. The handover takes place on {date}.
      - "{person} becomes chief executive of {firm} on {date}, after {dozen} years with the company."
    - - Analysts had expected a dull set of results and were pleasantly surprised. Revenue at {firm} grew by {dozen}% over the quarter, helped by strong demand abroad and a weak currency. Profit reached ${decimal} million. Shareholders, who have had little to smile about lately, greeted the figures warmly. The finance director, {person}, was careful not to promise more of the same.
      - "{firm} grew quarterly revenue by {dozen}% and made ${decimal} million, but finance director {person} is cautious."
    - - What began as a weekend project at a kitchen table has now caught the eye of investors. The start-up, founded by {person}, makes software for booking allotments. It has raised ${large} from {firm}, on terms that were not made public. The team still works from a spare bedroom and has no plans for a grand office. Most of the money will go on hiring {few} engineers.
      - "{person}'s allotment software start-up raised ${large} from {firm} and will hire {few} engineers."
    - - Shoppers have been asking for it for years, and the empty unit by the market has long been an eyesore. Now {firm} has signed a lease in {town}. Fitting out is under way behind the hoardings, and recruitment for {tens} posts has begun. Neighbouring traders hope that the extra footfall will be good for them too. The doors open on {date}, with free coffee promised for early arrivals.
      - "{firm} opens a shop in {town} on {date} and is recruiting for {tens} posts."
    - - Customers are being urged to check the label on the underside of their kettles. The maker, {firm}, says that a handle can come loose when the water is hot. It is recalling {large} of them after {dozen} reports of scalds, none of them serious. Refunds can be claimed, with or without a receipt, until {date}.
      - "{firm} is recalling {large} kettles after {dozen} reports of scalds; refunds run until {date}."
    - - Talks went on late into the night and broke up without a handshake. Drivers at {firm} have turned down a pay offer of {decimal}%, which they say does not keep up with rents. Both sides insist that their door remains open. Unless something changes, {hundreds} of the drivers will walk out on {date}.
      - "{hundreds} drivers at {firm} will strike on {date} after rejecting a {decimal}% pay offer."
    - - The regulator's report runs to many pages and makes uncomfortable reading. It finds that {firm} kept charging people who had cancelled, and ignored their letters. The penalty is a fine of ${large}. The company, which has apologised, must also repay {thousands} customers by {date}.
      - "{firm} was fined ${large} for charging after cancellation and must repay {thousands} customers by {date}."
    - - The smell of warm bread has greeted early commuters for as long as many can remember. The bakery on {street} has been trading since {year}, always in the same family. Its owner, {person}, says that the early mornings have finally become too much. With no buyer in sight, it closes on {date}.
      - "{person} will close the {street} bakery, open since {year}, on {date}."
    - - Rents at the present site have climbed steadily, and half of the desks stand empty on most days. So {firm} is moving its head office to {city}. Those who prefer to stay behind will be offered remote contracts. The new building is smaller, brighter and within walking distance of the station. The move involves {hundreds} staff and should save ${large} a year.
      - "{firm} is moving its head office and {hundreds} staff to {city} to save ${large} a year."
    - - Competition for the work was fierce, and the losing bidders are said to be considering an appeal. Transport officials in {city} have chosen {firm} to renew their ageing fleet. The contract covers {tens} electric buses, along with chargers and training for mechanics. The first of them is due on {date}.
      - "{city} chose {firm} to supply {tens} electric buses, the first due on {date}."
  local:
    - - Engineers found more rust than they had bargained for during a routine inspection. As a result, the old bridge in {town} will be shut to all traffic from {date}. Diversions will be signposted, and walkers can use the ferry. Lorry drivers are being asked to avoid the narrow lanes through nearby villages. The repairs are expected to take {few} weeks and to cost ${large}.
      - The {town} bridge shuts on {date} for {few} weeks of repairs costing ${large}.
    - - The public gallery was full, and the chair had to call for quiet more than once. Councillors in {town} approved a plan for {hundreds} homes on the former gasworks. Objectors worry about traffic and school places. Supporters answer that young families have nowhere else to go. The builder, {firm}, has promised that {tens} of the homes will be let at low rents.
      - "{town} approved {hundreds} homes by {firm} on the former gasworks, {tens} of them at low rents."
    - - Readers had feared the worst when the budget was published, and a campaign sprang up almost overnight. A petition started by {person} gathered {thousands} signatures. It seems to have worked, for the council has changed its mind. Officials conceded that they had underestimated how much the building is used. The library in {town} will stay open for at least {few} more years.
      - The {town} library will stay open at least {few} more years after {person}'s petition drew {thousands} signatures.
    - - Residents woke to find the road under water and their taps running dry. A main had burst beneath {street} shortly before dawn, cutting off {hundreds} homes. Bottled water was handed out from a van by the church. Older residents were visited at home, and the nursery had to close for the day. Crews from {firm} restored the supply after {dozen} hours of digging.
      - A burst main under {street} cut off {hundreds} homes until {firm} restored water {dozen} hours later.
    - - Armed with gloves, sacks and flasks of tea, they set out under a grey sky. In all, {tens} volunteers joined the riverbank clean-up in {town}. Among the finds were a pram and a rusty safe. Passers-by stopped to thank them, and a café sent over hot rolls. They removed {hundreds} kilos of rubbish, and the organiser, {person}, hopes to make it a regular event.
      - In {town}, {tens} volunteers led by {person} cleared {hundreds} kilos of rubbish from the riverbank.
    - - Shopkeepers are unhappy, and say that customers will simply drive to the retail park. Parking charges in {town} are to rise by {dozen}% from {date}. The council replies that it has little choice, given the state of the roads. Blue badge holders and delivery drivers will not be affected. It expects the change to bring in ${large} a year for filling potholes.
      - Parking in {town} rises {dozen}% from {date}, raising ${large} a year for potholes.
    - - The count went on well past midnight in a draughty sports hall. When it was over, {person} had been elected mayor of {town}. The campaign was fought mostly over buses and bins, and stayed polite throughout. The margin over {person2} was just {hundreds} votes, on a turnout of {tens}%.
      - "{person} beat {person2} by {hundreds} votes to become mayor of {town}, on a {tens}% turnout."
    - - Swimmers have had to make do with the river or a long bus ride, but their wait is nearly over. The outdoor pool in {town}, built in {year}, has been relined and given new changing rooms. It reopens on {date}, whatever the weather. The water is still unheated, which the regulars insist is the whole point. An adult ticket will cost ${few}, and children go free.
      - The {town} outdoor pool, built in {year}, reopens on {date} with adult tickets at ${few}.
    - - Parents have complained for years that crossing the road at home time is frightening. A traffic survey outside the school on {street} bore them out, catching {hundreds} drivers speeding. The council has now agreed to act. Teachers have been taking turns to stand at the kerb in bright jackets, but say that this cannot go on. It will install {few} speed humps by {date}, along with brighter lighting.
      - After {hundreds} drivers were caught speeding, {street} will get {few} speed humps by {date}.
    - - The shelves are emptier than anyone can remember, and the queue now forms before the doors open. The food bank in {town} helped {hundreds} families last month. That is a rise of {tens}% on the same time last year. Many of the newcomers are in work, and never imagined that they would need to ask for help with the shopping. Its manager, {person}, is appealing for tinned food, nappies and soap.
      - "{person} is appealing for donations after the {town} food bank helped {hundreds} families, up {tens}%."
    - - Passengers say that the service is a lifeline for anyone without a car. Even so, the evening bus between {town} and {town2} is to be withdrawn. The operator points out that it carries an average of only {few} people a trip, which does not cover the fuel. The last departure is on {date}.
      - The evening bus between {town} and {town2}, averaging {few} riders a trip, ends on {date}.
    - - The field has been bare since the old orchard was grubbed up, and it floods most winters. Schoolchildren from {town} will help to plant {thousands} saplings there. Oak, hazel and willow have been chosen to suit the wet ground. In time the wood should slow the water and give shelter to birds. The scheme is paid for by {firm}, and digging starts on {date}.
      - "{town} schoolchildren will help plant {thousands} saplings from {date}, funded by {firm}."
  incident:
    - - Smoke could be seen for miles, and people living nearby were told to keep their windows shut. The fire broke out at a warehouse owned by {firm} in {town}. Nobody was hurt, although the roof fell in. The building was packed with cardboard and furniture, and crews had to pump water from a nearby canal because the hydrants ran low. It took {tens} firefighters {few} hours to bring the flames under control.
      - "{tens} firefighters took {few} hours to control a fire at a {firm} warehouse in {town}; nobody was hurt."
    - - We know how much you rely on our service, and we are sorry to have let you down. On {date} an expired certificate stopped customers from signing in. The fault lasted {tens} minutes and affected {thousands} accounts. No data was lost. A review of our monitoring is being led by {person}.
      - An expired certificate blocked {thousands} accounts for {tens} minutes on {date}; {person} is leading a review.
    - - The weather turned without warning, and cloud hid the path within minutes. A walker, {person}, was reported missing in the hills above {town}. Rescuers with dogs searched through the night. A helicopter was sent for but had to turn back, and the family waited for news in the village hall. After {dozen} hours a team of {few} found the walker in a sheepfold, cold but otherwise well.
      - Missing walker {person} was found safe above {town} by a team of {few} after {dozen} hours.
    - - Fallen branches and roof tiles littered the streets, and many people spent the evening by candlelight. The storm that struck {city} on {date} brought gusts of {tens} miles an hour. Forecasters say that the worst has now passed. Engineers have been working without a break, but flooded lanes are making it hard for them to reach the damaged lines. About {large} homes are still waiting for their power to return.
      - A storm with gusts of {tens} miles an hour hit {city} on {date}, leaving {large} homes without power.
    - - Police believe that the thieves knew exactly what they were looking for. They forced a rear door of a cycle shop on {street} on {date}. The alarm had been disabled, and the neighbours heard nothing unusual. Officers are going through camera footage and watching online marketplaces. In all {dozen} bicycles were taken, together worth about ${large}.
      - Thieves took {dozen} bicycles worth ${large} from a shop on {street} on {date}.
    - - Those on board described a smell of burning, but said that the crew stayed calm throughout. A flight bound for {city} was diverted to {city2} as a precaution. The cause turned out to be a faulty oven in the galley. Fire engines met the aircraft on the runway, but in the event they were not needed. The {hundreds} passengers continued their journey {few} hours late.
      - A faulty oven diverted a {city} flight to {city2}, delaying {hundreds} passengers by {few} hours.
    - - The attack began with an ordinary-looking email, opened by someone in a hurry. Intruders then copied the addresses of {large} customers of {firm}. Card details are stored separately and were not touched. The breach went unnoticed for {dozen} days, and was finally reported to the regulator on {date}.
      - "{firm} reported on {date} that intruders copied {large} customer addresses, unnoticed for {dozen} days."
    - - Anglers raised the alarm when the water turned a milky colour overnight. A leaking tank at {firm} had let {thousands} litres of detergent into the river. Booms have been laid to stop it from spreading past {town}. People are advised to keep their dogs out of the water until it clears. Officials have so far counted {hundreds} dead fish and are considering a prosecution.
      - A {firm} tank leaked {thousands} litres of detergent into the river near {town}, killing {hundreds} fish.
    - - Commuters faced a miserable journey home, with crowded platforms and little information. A goods train came off the rails outside {town} on {date}. The driver was shaken but not injured. Investigators are looking at the state of the track, which had been repaired only recently. So far {tens} services have been cancelled, and the line will stay closed for {few} days while a crane is brought in.
      - A derailment outside {town} on {date} cancelled {tens} services and closes the line for {few} days.
    - - Most of the guests felt fine until the following morning, when the calls to doctors began. In total {tens} people fell ill after a wedding in {town}. Inspectors have traced the outbreak to undercooked chicken. Everyone is now recovering at home, including the bride's parents. The caterer, {firm}, has had its licence suspended until {date}.
      - Undercooked chicken made {tens} wedding guests ill in {town}; caterer {firm} is suspended until {date}.
  science:
    - - Anyone who has nodded off after lunch may take comfort from a new study. Researchers in {city} followed {thousands} adults for {few} years. Those who took short naps scored {dozen}% higher on memory tests. The effect held for early risers and night owls alike, though it faded among those who slept for longer. The lead author, {person}, warns that this does not prove that napping is the cause.
      - "{person}'s {city} study of {thousands} adults over {few} years linked naps to {dozen}% higher memory scores."
    - - At first the diggers took it for a lump of old drainpipe. It proved to be a jar holding {hundreds} silver coins, buried in a field near {town}. Why the owner never came back for it is anyone's guess. The archaeologist {person} is cleaning the hoard, which goes on show on {date}.
      - "{hundreds} silver coins found near {town} are being cleaned by {person} and go on show on {date}."
    - - Birdwatchers have had little to cheer about lately, so the latest count is welcome. The marshes near {town} now hold {tens} breeding pairs of curlew. Fencing out foxes and mowing later appear to have made the difference. Local farmers, who were doubtful to begin with, now ring up to report nests. There were only {few} pairs in {year}, when records began.
      - Curlews near {town} have risen from {few} pairs in {year} to {tens} pairs.
    - - The results have yet to be checked by independent experts, but doctors are quietly hopeful. A migraine drug from {firm} was tested on {hundreds} patients. It cut attacks by {tens}%, and side effects were mostly mild. The tablets are taken at bedtime and need no special storage. The company plans to apply for approval on {date}.
      - "{firm}'s migraine drug cut attacks by {tens}% in {hundreds} patients; it will seek approval on {date}."
    - - High winds had already forced a postponement, so there was relief in the control room. A weather satellite built in {city} was launched on {date}. Its solar panels unfolded as planned soon afterwards. Forecasters are looking forward to earlier warnings of floods and gales. Orbiting at a height of {hundreds} miles, it should send back pictures for {dozen} years.
      - A weather satellite built in {city} launched on {date} and should orbit at {hundreds} miles for {dozen} years.
    - - Sheep will go on grazing between the rows, which has helped to win over the neighbours. A solar farm of {thousands} panels has been switched on near {town}. It was finished slightly ahead of schedule despite a wet spring. Hedges have been planted along the road to soften the view. Its operator, {firm}, says that it can supply {hundreds} homes.
      - "{firm} switched on a solar farm of {thousands} panels near {town}, enough for {hundreds} homes."
    - - Old photographs show the ice reaching almost to the door of the mountain hut. Since {year} the glacier has retreated by {hundreds} metres. The surveyor {person} measures it at the end of each summer, and finds the work increasingly sad. At the present rate it will be gone within {tens} years.
      - The glacier has retreated {hundreds} metres since {year} and, by {person}'s survey, will be gone within {tens} years.
    - - Nobody claims that the air is clean yet, but the trend is in the right direction. Soot levels in {city} have fallen by {tens}% since old lorries were banned. The figures come from {dozen} roadside monitors, most of them near schools. Encouraged, officials will extend the ban to vans on {date}.
      - Soot in {city} fell {tens}% at {dozen} monitors after a lorry ban, which extends to vans on {date}.
    - - It is no bigger than a thumbnail and spends its life under wet leaves, so it is easily missed. A frog new to science has been described by {person}. The search took {few} expeditions, mostly in heavy rain. Its call is said to sound like a dripping tap, and its forest is shrinking. Only {tens} of the animals have been seen, and a breeding programme is planned at the zoo in {city}.
      - "{person} described a new frog after {few} expeditions; only {tens} have been seen, and the {city} zoo will breed it."
    - - Waiting for a bus to charge has always been the weak point of going electric. Engineers at {firm} now claim a battery that fills in {dozen} minutes. In the laboratory it survived {thousands} cycles with little wear. Whether it copes with real roads will be seen in trials in {city}.
      - "{firm}'s bus battery charges in {dozen} minutes, lasted {thousands} cycles and will be trialled in {city}."
  sport:
    - - The early pace was cautious, and the leaders ran in a tight bunch along the waterfront. Then {person} broke away to win the {city} marathon. The heat made it a day for patience rather than records. Crowds lined the whole route, and many held out sponges and slices of orange. The winning margin was {tens} seconds, in a field of {thousands} runners.
      - "{person} won the {city} marathon by {tens} seconds in a field of {thousands}."
    - - The club's statement was brief and thanked everyone for their hard work. {town} have dismissed their coach, {person}, after {few} defeats in a row. Supporters had been calling for a change for some time. The assistant, {person2}, takes charge until the season ends on {date}.
      - "{town} sacked coach {person} after {few} straight defeats; {person2} takes over until {date}."
    - - It looked harmless at the time, no more than a stumble in training. But scans show that {person} has torn a knee ligament and needs surgery. The physiotherapists expect a full recovery in about {dozen} weeks. That rules the captain out of the final in {city} on {date}.
      - Captain {person} is out for {dozen} weeks with a torn ligament and will miss the {city} final on {date}.
    - - There were tears at the press conference, and not only from the athlete. The rower {person} is retiring at the age of {tens}, saying that the body has had enough. A career that began on a borrowed boat brought {dozen} national titles. A farewell race is planned in {city}.
      - Rower {person}, winner of {dozen} national titles, retires at {tens} with a farewell race in {city}.
    - - Jellyfish, cold and a contrary tide all did their best to spoil the attempt. Nevertheless {person} completed a sea swim of {dozen} miles on {date}. Friends followed in a fishing boat, passing out soup and bananas. The swimmer came ashore shivering, and asked for nothing but chips. The effort raised ${thousands} for a hospice in {town}.
      - "{person} swam {dozen} miles on {date}, raising ${thousands} for a {town} hospice."
    - - The wooden stand has character, but it also has a leaking roof and very few toilets. The rugby club in {town} will replace it with a new stand seating {thousands}. The plans include a clubroom, a kitchen and space for wheelchairs, and were drawn up after long talks with the supporters. Most of the cost is covered by a gift of ${large} from {firm}. Matches will go on as usual while the builders are at work.
      - The {town} rugby club will build a stand seating {thousands} with ${large} from {firm}.
    - - The hall was so quiet that the clocks could be heard ticking from the back row. A schoolchild of {dozen}, {person}, has won the open chess tournament in {city}. Older opponents were gracious, if a little stunned. The deciding game lasted {tens} moves and earned a prize of ${thousands}.
      - "{person}, aged {dozen}, won the {city} chess open and ${thousands} with a game of {tens} moves."
    - - Organisers say that they are tired of sending riders through roadworks and flooded lanes. The annual cycle race will therefore start in {town} and finish in {town2}. The new course is hillier, and at {hundreds} kilometres it is also longer. Villages along the way are already planning bunting and cake stalls. Entries are likely to go quickly, and close on {date}.
      - The cycle race will now run {hundreds} kilometres from {town} to {town2}; entries close on {date}.
  culture:
    - - The judges admitted that they had argued for most of an afternoon before agreeing. This year's fiction prize goes to {person}, for a novel about a lighthouse keeper. The manuscript had been rejected by {dozen} publishers. It was written on the bus to work, and the author has no plans to give up the day job. The award, worth ${thousands}, will be presented in {city} on {date}.
      - "{person}'s novel, rejected {dozen} times, won the ${thousands} fiction prize, to be presented in {city} on {date}."
    - - For decades it hung in a dark hallway, where the family thought it rather ugly. The seascape, painted by {person} in {year}, has now been sold at auction. Bidding was slow to start and then became a duel by telephone. The sellers, who watched from the back of the room, looked close to fainting. A museum in {city} finally secured it for ${large}.
      - A {city} museum paid ${large} at auction for a seascape painted by {person} in {year}.
    - - The fields are waterlogged, and even the tractors have been getting stuck. With more rain on the way, the music festival in {town} has been called off. It was to have opened on {date} with {tens} bands. Stages had already been put up, and food traders who bought stock in advance are now wondering what on earth they will do with all of it. All {thousands} ticket holders will be refunded automatically, the organisers say.
      - Rain cancelled the {town} festival of {tens} bands set for {date}; {thousands} ticket holders get refunds.
    - - Do not be alarmed by the horses and the gas lamps, for it is all make-believe. A period drama directed by {person} is to be filmed in {town}. Shooting starts on {date}, and some shop fronts will be repainted. Residents will be given parking elsewhere, and have been asked to hide their wheelie bins. The producers are looking for {hundreds} extras, preferably without tattoos.
      - "{person} starts filming a period drama in {town} on {date} and needs {hundreds} extras."
    - - The negatives were found in biscuit tins during a house clearance and nearly went in a skip. They show daily life in {city} in {year}, as seen by the amateur photographer {person}. Restoring them has been slow and delicate work. Older visitors have already recognised their own parents in the crowds. An exhibition of {tens} prints runs until {date}.
      - An exhibition of {tens} photographs by {person}, showing {city} in {year}, runs until {date}.
    - - Several of its pipes had fallen silent, and mice had been at the bellows. Now the church organ in {town} is playing again after {few} years of restoration. Cake sales and raffles met the whole bill of ${large}. Each pipe was taken away, cleaned and tuned before being put back in its place. The first recital will be given by {person}, who learned to play on it.
      - The {town} church organ is restored after {few} years and ${large}; {person} gives the first recital.
    - - Reviews were lukewarm, but word of mouth has done what the critics would not. The comedy by {person} has sold {large} tickets in {city}. People have been queuing round the block for returns. The cast, who had been looking for other work, are delighted. The theatre is adding {dozen} performances, so that the run now ends on {date}.
      - "{person}'s comedy sold {large} tickets in {city} and adds {dozen} shows, ending on {date}."
    - - Listeners have grown used to waking up to the same gentle voice and the same bad jokes. But {person} is leaving the breakfast show after {dozen} years. The station says that the parting is entirely friendly. Messages from fans have been pouring in since the news broke. The last broadcast is on {date}, after which {person2} takes over the microphone.
      - "{person} leaves the breakfast show on {date} after {dozen} years, and {person2} takes over."
  message:
    - - Hello all, and apologies for filling your inboxes again so soon. The budget review has been moved to {date}, because the auditors need the room. It would help if everybody came prepared this time. Please send your figures to {person} at least {few} days beforehand, keeping to {dozen} slides or fewer.
      - The budget review moves to {date}; send {person} at most {dozen} slides at least {few} days before.
    - - Dear resident, we hope that you are keeping well and enjoying the new garden. Following our yearly review, the rent for your flat on {street} will go up by ${tens} a month. We have kept the increase as low as we can. The extra money will go towards repainting the stairs and servicing the lift. It applies from {date}, and any questions should go to {person}.
      - Rent for the {street} flat rises ${tens} a month from {date}; questions go to {person}.
    - - Thank you for your patience, and I am sorry that it has taken me so long to reply. Your order of {hundreds} chairs is held up at the port in {city}. The paperwork is now correct, so there should be no further surprises. I realise that this has upset your own plans, and I have taken it up with our carrier. We expect to deliver on {date}, and will take {dozen}% off the invoice.
      - The {hundreds} chairs held up in {city} should arrive on {date}, with {dozen}% off the invoice.
    - - Dear parents, the children have been learning about castles and are very excited. We are taking them to {town} on {date} to see the real thing. They will need a packed lunch, a raincoat and sensible shoes. Please do not send sweets, fizzy drinks or anything that would be missed if lost. The trip costs ${dozen}, which should be handed to {person} in the school office.
      - The school castle trip to {town} is on {date} and costs ${dozen}, payable to {person}.
    - - It was a pleasure to meet you, and the whole panel enjoyed your presentation. I am delighted to offer you the post of analyst at {firm}. You would be based in {city}, in a small and friendly team. The offer is subject to the usual references, which we will take up shortly. The salary is ${large}, with a bonus of {few}%, and we need your answer by {date}.
      - "{firm} offers an analyst post in {city} at ${large} with a bonus of {few}%; reply by {date}."
    - - I am writing because my phone calls have got me nowhere, and I am running out of patience. The washing machine that I bought from {firm} on {date} has never worked as it should. Your engineers have visited {few} times, and it still leaks. The kitchen floor is ruined, and I am tired of carrying sheets to the launderette. I no longer want a repair, and expect my ${hundreds} back.
      - A customer wants ${hundreds} back from {firm} for a washer bought on {date} that still leaks after {few} visits.
    - - This is a friendly reminder, and you can ignore it if our letters have crossed. Our records show that the invoice sent to {firm} is now {tens} days overdue. We value your custom and would rather not add interest. If anything about the work was not to your liking, do let us know. Please pay the outstanding ${thousands} by {date}, or call {person} to agree a plan.
      - "{firm} is {tens} days overdue and should pay ${thousands} by {date} or call {person}."
    - - Good news from the front desk, for once, after a rather trying week. A group from {firm} has booked {tens} rooms for a sales conference. They are said to be easy guests, though fond of a late breakfast. Housekeeping has been warned, and the kitchen is ordering extra coffee. They arrive on {date} for {few} nights, and {person} will look after them.
      - "{firm} booked {tens} rooms for {few} nights from {date}; {person} will look after the group."
    - - Many of you have told us that your laptops are slow, noisy and held together with tape. We have listened, and will replace {hundreds} of them, starting with the {city} office. Do save your files to the shared drive first. The old machines will be wiped and given to local schools, so please remove any stickers. Swaps begin on {date} and take about {tens} minutes each.
      - "{hundreds} laptops will be replaced from {date}, starting in {city}; each swap takes {tens} minutes."
    - - The committee met in the back room, as the hall was being painted, and began with the usual apologies. Members elected {person} as treasurer by {dozen} votes to {few}. After some grumbling, they also accepted that costs have gone up. A long discussion about the state of the tea urn reached no conclusion. The yearly subscription will be ${tens} from {date}.
      - "{person} was elected treasurer by {dozen} votes to {few}; the subscription will be ${tens} from {date}."
    - - We had an unusually strong field this round, and choosing was not easy. I am pleased to say that your beekeeping project in {town} has been awarded ${thousands}. The trustees particularly liked its work with young people. They would be glad to visit the hives when the weather allows. The money must be spent within {dozen} months, with a report to {person} at the end.
      - The {town} beekeeping project won ${thousands}, to be spent within {dozen} months and reported to {person}.
    - - Just a quick note before I go off shift, as the night has been fairly busy. The cold store in {town} warmed to {dozen} degrees when a fan failed. I moved what I could to the other unit, but {tens} crates of fish had to be thrown away. The door seals look sound to me, and the alarm did go off as it should. An engineer from {firm} is coming to fit a new motor.
      - A failed fan warmed the {town} cold store to {dozen} degrees, spoiling {tens} crates of fish; {firm} will fix it.
  public:
    - - Patients have often had to travel for hours to get a simple scan, and some have given up. A new clinic in {town} should change that when it opens on {date}. It stands next to the station and has step-free access. Patients' groups, which campaigned long and hard for it, are thrilled. Led by {person}, its {dozen} staff expect to see {hundreds} people a week.
      - A {town} clinic led by {person} opens on {date}, with {dozen} staff seeing {hundreds} people a week.
    - - The jury was out for less than a day, and the defendant showed no emotion at the verdict. A former bookkeeper, {person}, was found guilty of stealing ${large} from {firm}. The money had gone on holidays and online betting. The theft came to light only when a colleague covered a spell of sick leave. A court in {city} imposed a sentence of {few} years.
      - A {city} court jailed bookkeeper {person} for {few} years for stealing ${large} from {firm}.
    - - Many bright pupils never apply, because they assume that they cannot afford to. The university in {city} hopes to reach them with {tens} new scholarships. The fund was left by a former student, {person}, who once struggled to buy books. Each is worth ${thousands}, and applications close on {date}.
      - The {city} university offers {tens} scholarships of ${thousands}, left by {person}; apply by {date}.
    - - Lawns are brown, and the walls of a drowned village have reappeared from the mud. The reservoir that serves {city} is only {tens}% full after a very dry spring. Appeals to take shorter showers have had little effect. Gardeners may still use watering cans, and farms are exempt. Hosepipes will be banned from {date}, with fines of up to ${hundreds}.
      - With its reservoir {tens}% full, {city} bans hosepipes from {date}, with fines up to ${hundreds}.
    - - Estate agents blame a shortage of sellers, while young people blame holiday lets. Either way, house prices in {town} rose by {decimal}% last year. A modest terrace now fetches around ${large}, according to a survey by {firm}. Local employers complain that their staff can no longer afford to live nearby. The typical home finds a buyer within {dozen} days.
      - "{firm} says {town} house prices rose {decimal}%; a terrace costs ${large} and homes sell within {dozen} days."
    - - Until now the journey has meant an early start, a change of trains and a lot of waiting. A sleeper service will link {city} with the coast from {date}. The carriages are second-hand but have been smartly refitted by {firm}. There will be a dining car, and room for bicycles in the guard's van. The trip takes {dozen} hours, and a bed costs from ${tens}.
      - A sleeper refitted by {firm} links {city} with the coast from {date}, taking {dozen} hours, with beds from ${tens}.
    - - A late frost caught the trees in full blossom, and growers knew at once what it meant. The apple harvest around {town} is down by {tens}% this year. Cider makers are already looking elsewhere for fruit. Some families are wondering whether it is worth replanting at all. Speaking for {dozen} affected farms, {person} has asked the government for ${large} in aid.
      - Frost cut the {town} apple harvest by {tens}%; {person} seeks ${large} in aid for {dozen} farms.
    - - Stocks always dip during the holidays, but this year the fridges are unusually bare. Hospitals in {city} have only {few} days' supply of blood left. Giving is quick and nearly painless, and there are biscuits afterwards. The service hopes to find {hundreds} donors at a special session on {date}.
      - "{city} hospitals have {few} days of blood left and seek {hundreds} donors on {date}."
    - - The kennels are full, and the office has been turned over to a litter of puppies. The animal shelter in {town} has taken in {tens} dogs from an unlicensed breeder. Most are underweight, but all are expected to recover. Blankets and food have been arriving from well-wishers all week. The vet {person} says that they can be adopted from {date}.
      - The {town} shelter took in {tens} dogs from an unlicensed breeder; vet {person} says adoptions start {date}.
    - - Video calls have been all but impossible in the valley, where some farms have no signal at all. That should end as {firm} lays {tens} miles of fibre around {town}. There will be temporary traffic lights while the trenches are dug. Businesses say that they have lost orders for want of a decent connection. Some {thousands} homes are to be connected by {date}.
      - "{firm} is laying {tens} miles of fibre around {town} to connect {thousands} homes by {date}."
    - - Teachers say that hungry children cannot concentrate, and a trial appears to bear them out. Free breakfasts at {dozen} schools in {city} cut lateness by {tens}%. Porridge proved unexpectedly popular with the younger classes. Parents have welcomed the calmer mornings as much as the saving. The scheme will be opened to every pupil in the area on {date}.
      - Free breakfasts cut lateness by {tens}% at {dozen} {city} schools and open to all pupils on {date}.
    - - The secret, apparently, is a daily walk and never going to bed on a quarrel. {person} and {person2} have celebrated {tens} years of marriage. They met at a bus stop in the rain, and still disagree about who spoke first. A party in {town} brought together {hundreds} friends and relatives.
      - "{person} and {person2} marked {tens} years of marriage with {hundreds} guests in {town}."
