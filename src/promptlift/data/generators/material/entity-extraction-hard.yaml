# P[...] marks a person and L[...] a place. Unmarked names are traps.
pools:
  person: [Amara Nwosu, Tobias Lindqvist, Mei-Ling Chou, Rafael Quintero, Priya Raghavan,
    Declan Murphy, Yasmin Farouk, Henrik Dahl, Chiara Bellini, Kwame Boateng, Noor Rahimi,
    Mateusz Zielinski, Sakura Imai, Owen Pritchard, Leila Mansour, Andrés Cabrera, Freya Muir,
    Dmitri Sokolov, Thandiwe Dlamini, Julien Moreau, Hana Novak, Imran Siddiqui, Beatriz Fonseca,
    Callum Reid, Zeynep Aydin, Samuel Adeyemi, Greta Hoffmann, Arjun Mehta, Siobhan O'Leary,
    Minh Pham, Eleni Pappas, Joost van Dijk, Rosa Delgado, Tariq Aziz-Khan, Astrid Nyberg,
    Wei Zhang, Camille Rousseau, Ji-woo Han, Nikolai Petrov, Fatou Diallo, Gareth Bowen,
    Inés Salgado, Moses Kiptoo, Talia Rosen, Sandor Varga, Aroha Ngata, Lucas Ferreira, Ruth Abara]
  surname: [Okafor, Lindgren, Takahashi, Moreno, Whitfield, Banerjee, Kowalski, Haddad, Brennan,
    Castellano, Nguyen, Eriksen, Mbeki, Fairbanks, Yilmaz, Dubois, Abernathy, Kaur, Vasquez,
    Oyelaran, Schreiber, Pellegrini, MacAllister, Horvath, Tanaka, Ibrahim, Thackeray, Costa]
  first: [Nadia, Felix, Oona, Ravi, Marisol, Kenji, Bridget, Omar, Tessa, Anselm, Lina, Hugo,
    Keisha, Pavel, Maeve, Idris, Carmen, Jonas, Anika, Theo, Salma, Emeka, Petra, Luis]
  named:
    - {first: Helena, last: Marsh}
    - {first: Viktor, last: Brandt}
    - {first: Adaeze, last: Eze}
    - {first: Colin, last: Ashworth}
    - {first: Sunita, last: Pillai}
    - {first: Marco, last: Santini}
    - {first: Yuki, last: Morita}
    - {first: Karim, last: Belkacem}
    - {first: Elsa, last: Virtanen}
    - {first: Diego, last: Arriaga}
    - {first: Miriam, last: Feld}
    - {first: Tomas, last: Jelinek}
  city: [Lisbon, Nairobi, Osaka, Kraków, Montreal, Accra, Seville, Glasgow, Busan, Valparaíso,
    Tallinn, Marrakesh, Pune, Rotterdam, Auckland, Cape Town, Izmir, Bogotá, Leipzig, Da Nang,
    New Orleans, Bergen, Kampala, Turin, São Paulo, Ljubljana, Cork, Kuala Lumpur, Denver, Lyon,
    Thessaloniki, Dakar, Brisbane, Antwerp, Monterrey, Tbilisi, Halifax, Chennai, Porto, Leeds]
  country: [Kenya, Portugal, Vietnam, Chile, Norway, Morocco, Poland, Japan, Ghana, Peru, Finland,
    New Zealand, Egypt, Mexico, South Korea, Ireland, Sri Lanka, Brazil, Hungary, Senegal, Canada]
  nationality: [French, Brazilian, Korean, Swedish, Nigerian, Greek, Mexican, Dutch, Turkish,
    Japanese, Polish, Canadian, Italian, Egyptian, Peruvian, Danish, Indian, Spanish, Australian]
  language: [Portuguese, Swahili, German, Arabic, Korean, Finnish, Russian, Italian, Hindi, Czech]
  river: [Danube, Mekong, Zambezi, Loire, Orinoco, Rhine, Yukon, Volga, Ganges, Douro]
  range: [Andes, Pyrenees, Alps, Carpathians, Himalayas, Dolomites, Rockies, Urals]
  lake: [Lake Titicaca, Lake Malawi, Lake Baikal, Lake Como, Lake Tahoe, Loch Ness, Lake Balaton]
  island: [Sardinia, Zanzibar, Tasmania, Crete, Hokkaido, Madeira, Borneo, Corsica, Bali]
  company: [Siemens, Toyota, Unilever, Nokia, Airbus, Samsung, Maersk, Lenovo, Oracle, Nestlé]
  eponym: [Morgan Stanley, John Deere, Ralph Lauren, Charles Schwab, Tommy Hilfiger, Hugo Boss,
    Levi Strauss, Eli Lilly, Calvin Klein]
  club: [Manchester United, Real Madrid, Bayern Munich, Inter Milan, Leicester City,
    Sporting Lisbon, Aston Villa, Red Star Belgrade]
  paper: [New York Times, Washington Post, Sydney Morning Herald, Boston Globe, Toronto Star,
    Chicago Tribune, Jakarta Post]
  airline: [Air Canada, Qatar Airways, Singapore Airlines, Air France, Kenya Airways, Air India]
  placelike: [Florence Adler, Austin Mbatha, Victoria Lund, Sydney Clarke, Jordan Weiss,
    Paris Whitaker, Georgia Papadakis, Orlando Reyes, Chelsea Obi, Adelaide Fontaine]
  wordlike: [Hope, Grace, Will, Mark, Rose, Hunter, Dawn, Joy, Chase, Ivy]
  day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday]
  month: [January, March, April, May, June, August, September, November]

templates:
  plain:
    - P[{person}] has accepted a teaching post in L[{city}] and starts in {month}.
    - The shipment left L[{city}] on {day} and was signed for by P[{person}] in L[{city2}].
    - P[{person}], P[{person2}] and P[{person3}] share this year's prize for short fiction.
    - Flights between L[{city}] and L[{city2}] resume in {month}, with a stop in L[{city3}].
    - Can you ask P[{first}] whether P[{first2}] still has the keys to the flat in L[{city}]?
    - Born in L[{country}] and raised in L[{country2}], P[{person}] writes mostly about food.
  title:
    - Dr. P[{surname}] will see patients in L[{city}] on {day} mornings only.
    - Professor P[{person}] thanked Mrs. P[{surname}] for organising the archive.
    - Captain P[{surname}] diverted the flight to L[{city}] after a passenger fainted.
    - The ruling by Judge P[{person}] was criticised by Senator P[{surname}] within the hour.
    - Detective Inspector P[{surname}] drove to L[{city}] to interview Mr. P[{surname2}].
    - Mayor P[{person}] cut the ribbon while Councillor P[{surname}] held the umbrella.
    - Every summer Cousin P[{first}] took us camping beside L[{lake}].
    - Please send the signed form to Ms. P[{surname}] and copy in Chief Engineer P[{person}].
    - Our speaker tonight is P[{person}], PhD, who joins us from L[{city}].
    - Coach P[{surname}] left P[{person}] on the bench for the whole second half.
  negation:
    - P[{person}] did not travel to L[{city}], whatever the expense report says.
    - It was P[{first}], not P[{first2}], who left the gate open.
    - Neither P[{person}] nor P[{person2}] has ever set foot in L[{country}].
    - The conference won't be held in L[{city}] after all, and L[{city2}] has also withdrawn.
    - There is no record of anyone called P[{person}] at this address.
    - We no longer deliver to L[{country}] or L[{country2}].
    - Nobody in L[{city}] had heard from P[{first}], and the landlord never saw the letter.
  negation title:
    - Dr. P[{person}] denies ever having worked with Professor P[{surname}] in L[{city}].
  adjective:
    - The {nationality} violinist P[{person}] gave two encores in L[{city}].
    - P[{first}] cooked {nationality} food for twelve and burned only the rice.
    - The {nationality} and {nationality2} delegations met behind closed doors in L[{city}].
    - P[{person}] translates {language} poetry and teaches {language2} in the evenings.
    - Exports to L[{country}] fell, although {nationality} buyers kept ordering.
    - The {nationality} team arrived a day late and lost its opening match.
    - Applicants must speak fluent {language} and hold a valid {nationality} work permit.
    - Critics say that {nationality} cinema has never been more inventive.
  adjective title:
    - The {nationality} ambassador was received by Minister P[{surname}] on {day}.
  repeat:
    - P[{named.first} {named.last}] joined the firm in {month}. By winter, {named.last} was running the office in L[{city}].
    - L[{city}] is expensive, L[{city}] is crowded, and P[{first}] would not live anywhere else.
    - P[{first}] called P[{first2}], P[{first2}] called P[{first3}], and P[{first3}] called P[{first}] back.
    - The route runs from L[{city}] to L[{city2}] and then back to L[{city}] by night.
    - Everyone calls P[{named.first} {named.last}] for advice, because {named.first} has seen it all before.
    - P[{person}] loves L[{country}]. Friends say that L[{country}] is all P[{person}] talks about.
  repeat title:
    - Dr. P[{named.first} {named.last}] led the trial. "We were lucky," Dr. {named.last} told reporters in L[{city}].
    - Ask for Mr. P[{surname}] at reception; if Mr. P[{surname}] is out, P[{first}] can help.
  possessive:
    - P[{first}]'s brother restores old boats on L[{island}].
    - L[{city}]'s new tram line was P[{person}]'s idea.
    - Have you read P[{surname}]'s review of P[{surname2}]'s latest novel?
    - L[{country}]'s central bank left interest rates unchanged on {day}.
  organisation:
    - P[{person}] left {company} to start a consultancy in L[{city}].
    - Shares in {eponym} rose three percent after the results were published.
    - P[{first}] has supported {club} since primary school.
    - The {paper} sent P[{person}] to cover the floods in L[{country}].
    - With {airline} on strike, we had to spend two more nights in L[{city}].
    - A spokesperson for {company} would not comment on the talks with {company2}.
    - Before joining {eponym}, P[{person}] audited hospitals.
    - Last night {club} beat {club2} on penalties.
  role:
    - The mayor of L[{city}] promised the head teacher a new roof by {month}.
    - The Finance Minister and the Chief Justice both declined to attend on {day}.
    - My <grandmother|uncle|neighbour> says that the <doctor|plumber|vet> from the next village is the best in the county.
    - P[{person}]'s lawyer told the Prime Minister's office to expect a letter.
    - The <Head of Sales|Managing Director|Duty Officer> will meet the new interns in the main hall on {day}.
  feature:
    - P[{person}] paddled the length of the L[{river}] in a folding canoe.
    - Snow came early to the L[{range}] this year, closing several passes.
    - From L[{island}], P[{first}] sent a postcard of a harbour and a lighthouse.
    - The survey compares water samples from L[{lake}] with those from the L[{river}].
    - Heavy rain is forecast for <northern|southern|eastern> L[{country}] and the hills around L[{city}].
    - The L[{city}]-based architect P[{person}] builds almost entirely in timber.
  ambiguous:
    - P[{placelike}] has been promoted and will now report to P[{person}].
    - P[{placelike}] moved to L[{city}] to be closer to family.
    - P[{wordlike}] said that the parcel from L[{country}] should arrive in {month}.
    - Tell P[{wordlike}] that P[{wordlike2}] is waiting downstairs.
  eponym:
    - <Hurricane Irene|Storm Eunice|Cyclone Tracy> is the subject of a new book by P[{person}].
    - P[{first}] ordered <eggs Benedict|a Caesar salad|beef Wellington> and a pot of Earl Grey.
    - The lecture on <Parkinson's disease|Hodgkin lymphoma|Alzheimer's disease> has been moved to {day}.
    - P[{person}] was shortlisted for the <Nobel Prize|Turner Prize|Pulitzer Prize> while living in L[{city}].
    - Roast the <Brussels sprouts|Jerusalem artichokes|Brazil nuts> for <twenty|forty|eight> minutes and season well.
  layout:
    - "Attendees: P[{person}] (chair), P[{person2}], P[{first}]. Apologies: Dr. P[{surname}]. Next meeting: L[{city}]."
    - "Hi P[{first}], just landed in L[{city}], will ring you from the hotel. Love, P[{first2}]"
    - "Itinerary: {day}, L[{city}]; {day2}, L[{city2}]; then a rest day. Guide: P[{person}]."
    - "Reminder: the <Quarterly Review|Fire Drill|Annual General Meeting> is on {day} in Room <4|12|7>. Bring your badge."

  # Rows written one by one, without slots.
  written title:
    - Sir P[Alistair Crewe] sold the estate in L[Northumberland] to pay his son's debts.
    - The Reverend P[Abigail Stroud] and Rabbi P[Eli Perlman] run the food bank together.
    - When Sergeant P[Duarte] reached the bridge, Corporal P[Finch] had already gone.
    - Her Excellency Ambassador P[Lindiwe Khumalo] presented her credentials in L[Oslo].
    - Chef P[Baptiste] refuses to serve strawberries before June.
    - Nurse P[Odile] stayed past midnight, long after the surgeon had driven home to L[Rouen].
  written negation:
    - Contrary to the rumour, P[Elias Thorne] was never arrested in L[Tangier].
    - If not P[Wanjiru], then who? Certainly not the man from the ministry.
    - The painting is not by P[Vermeer], and it has never hung in L[Delft].
    - I can't find L[Timbuktu] on this map, and P[Josef] isn't helping.
    - No one was named, no town was mentioned, and nothing was admitted.
  written adjective:
    - A Swiss watch, a Persian rug and a Cuban cigar were all that he left behind.
    - P[Ilse Brauer], an Austrian by birth, has represented L[Argentina] since 2019.
    - The Norwegians reached the summit first, two days ahead of the British.
    - Her Parisian manners amused her cousins in L[Marseille].
    - We had Thai on Monday, Ethiopian on Tuesday, and toast for the rest of the week.
    - The Chinese edition was printed in L[Singapore], not in L[China].
  written repeat:
    - P[Odette Marchal] wrote to P[Pierre Marchal] every week. Odette kept copies; Pierre did not.
    - L[Naples], always L[Naples]! P[Gennaro] could talk of nothing else.
    - '"P[Milo]! P[Milo]!" she shouted across the car park, but P[Milo] kept walking.'
    - Okonjo took the lead on the last lap, and the crowd in L[Eugene] rose for P[Blessing Okonjo].
  written ambiguous:
    - P[Paris] has never been to L[Rome], although her sister P[India] lives there.
    - P[April] and P[June] are twins who were born in May.
    - The road from L[Reading] to L[Bath] was closed, so P[Nigel] took the train.
    - We ate turkey sandwiches off the best china and talked about L[Chile].
    - L[Charlotte] is the largest city in L[North Carolina], as P[Dennis] likes to remind us.
    - Will the bill reach Congress before the August recess?
    - P[Denzel Washington] was filming in L[Pittsburgh] that autumn.
    - It was nice in L[Nice] until P[Bill] saw the bill.
  written organisation:
    - Amazon has opened a warehouse outside L[Manaus], says P[Renata Lobo] of Reuters.
    - The Bank of England and Deutsche Bank published rival forecasts on the same day.
    - P[Harriet Ford] drives a Tesla and works for Johnson & Johnson.
    - Doctors Without Borders flew two surgeons to L[Haiti].
    - The Chicago Bulls signed P[Tyrese Mallory] on a two-year contract.
  written eponym:
    - Our Labrador, Winston, ate half of P[Gillian]'s Yorkshire pudding.
    - The Queen Mary 2 docked in L[Southampton] at dawn.
    - Set the heading in Times New Roman and give temperatures in Celsius.
    - P[Anouk] asked Alexa to play something quiet.
    - By Murphy's law, the diesel ran out ten miles short of L[Alice Springs].
  written feature:
    - P[Tenzin Dorje] has guided climbers on L[Mount Everest] and L[Annapurna] for twenty years.
    - The cable crosses the L[Baltic Sea] and comes ashore near L[Rostock], L[Germany].
    - Turn left into L[Baker Street] and you will see P[Mo] waiting by the bank.
    - Dust from the L[Sahara] turned the sky orange over much of L[Europe].
  written layout:
    - thanks P[jess], tell P[marcus] we got to L[bristol] fine
    - "BREAKING: P[OKORO] WINS IN L[LAGOS] AFTER RECOUNT"
    - "Photo: P[J. R. Whitlock]. Left to right: P[Ana de la Cruz], an unknown sailor, P[Li Na]."
    - Error 404. The page you asked for has moved. Press Home to continue.
    - Dear Sir or Madam, please find the invoice for October attached. Yours faithfully, Accounts
