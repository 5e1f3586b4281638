# Tickets sent to a shop that sells smart-home devices with an app and a subscription.
# The first tag is the label.
pools:
  device: [camera, doorbell, thermostat, hub, speaker, smart lock, motion sensor, smart plug,
    baby monitor, floodlight]
  order: ["#48213", "#77042", "#10958", "#63371", "#29480", "#85516", "#30127", "#91604", "#54839",
    "#12765", "#68092", "#40356"]
  amount: [$9.99, $14.50, $29, $49.99, $79, $119, $24.99, $62.40, $189, $35]
  day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday]
  month: [January, February, March, April, June, July, September, October, November]
  plan: [Basic, Plus, Family, Premium, Pro]
  carrier: [UPS, FedEx, DHL, the courier, the post office]
  phone: [iPhone, Pixel, Samsung phone, iPad, tablet]
  relative: [wife, husband, daughter, son, father, mother, flatmate, sister]
  few: [three, four, five, six, eight, ten]

templates:
  billing clear:
    - I was charged {amount} twice on {day}. <Please return one of them.|Can you reverse the duplicate?|Once would have been enough.>
    - <Could you send|I need|Where can I get> a VAT invoice for order {order}? My accountant is asking.
    - My card expires in {month}. <How do I give you the new one?|Where do I enter its replacement?|I'd like to switch to PayPal before then.>
    - Why did the {plan} plan go up to {amount}? <Nobody told me.|It was less last month.|I never agreed to that.>
    - The code <WELCOME10|SPRING20|FRIEND15> was accepted at checkout, but I still paid full price for the {device}.
    - <Please cancel|I want to stop|Kindly end> my {plan} subscription before it renews in {month}.
    - You promised me {amount} back {few} days ago and <my bank has seen nothing|it's still not on my statement|I am still waiting>.
    - <Is it cheaper to pay yearly|Is there a student discount|Can I pay quarterly> on the {plan} plan?
    - my payment keeps getting declined <but the card works everywhere else|and the bank says there are enough funds|even with a different visa>
    - There's a line for {amount} on my {month} statement that I don't understand. <What is it for?|Can you break it down?|Is that tax?>
    - We're a <registered charity|public school|church> and shouldn't pay sales tax. How do we claim it back on order {order}?
    - The free trial was meant to last <30 days|two weeks|a month>, yet you took {amount} after {few} days.
    - I moved from {plan} to {plan2} halfway through {month}. Will the difference be prorated?
    - <Can I be billed in euros rather than dollars?|Could you take the money on the 1st instead of the 20th?|Do you accept bank transfers?> It would make things much easier.
  technical clear:
    - My {device} drops off the Wi-Fi <every few hours|each night|whenever the microwave runs>.
    - The app <crashes|freezes|goes to a white screen> as soon as I open it on my {phone}.
    - Firmware update has been stuck at <12|67|99>% since {day}. Is it safe to unplug the {device}?
    - How do I pair the {device} with <Alexa|Google Home|a second hub>? I can't find it in the manual.
    - The live video is <grainy|about ten seconds behind|completely black> <at night|most of the day|since the weekend>.
    - "{device} shows error <E14|E203|F7> and blinks red. tried turning it off and on"
    - The battery in my {device} used to last months and now dies in {few} days.
    - I've stopped getting motion alerts on my {phone}, although <they are switched on|nothing has changed|the events are in the timeline>.
    - My <heating schedule|evening routine|wake-up scene> runs an hour <late|early|late> since the clocks changed.
    - Does the {device} work on <5 GHz networks|a mesh router|a network with a hidden name>? Setup never finds mine.
    - There's a <loud buzz|terrible echo|constant crackle> when I talk through the doorbell.
    - Your API returns <a 500|an empty list|a timeout> whenever I ask for the {device} history.
    - What's the way to factory reset a {device}? Holding the button for {few} seconds does nothing.
    - Clips from {day} <won't play|have no sound|stop after two seconds>, though older ones are fine.
  account clear:
    - I forgot my password and <the reset link has expired|can't remember my security answer|have now been locked out>.
    - Please change the email on my profile. <I'm leaving my job and will lose this one.|The old one has a typo.|I no longer use Hotmail.>
    - I lost my {phone} and with it my two-factor codes. How do I get back in?
    - <Delete my profile and everything you hold about me.|I'd like my account permanently removed.|How do I erase my personal data from your service?> <Thanks.|Please confirm when done.|I'm serious about this.>
    - Someone signed in as me from <another country|a device I don't own|a city I've never visited> on {day}. Help!
    - How can I give my {relative} a separate login for our home?
    - I seem to have registered twice, once with <Google|Apple|Facebook> and once with my email. Can you merge the two?
    - I <got married|changed my name|was divorced> in {month} and my old surname is still on my profile.
    - Under <GDPR|the CCPA|data protection law> I am requesting a copy of all the personal data you keep on me.
    - it says my user is <suspended|disabled|locked for security reasons>?? i haven't done anything
    - Please remove my <ex-partner|former tenant|old cleaner> from the household. They shouldn't have access any more.
    - I'm handing the house over to my {relative} in {month}. Can you make them the owner instead of me?
    - I signed up on {day} but mistyped my <email address|phone number|email domain>, so I can't verify myself.
    - <Can I pick a different username?|Where do I turn on two-step verification?|How do I sign out of all my sessions at once?> I looked in the settings for ages.
  shipping clear:
    - Where is order {order}? <It was due on|You said it would come by|I've been waiting since> {day}.
    - According to {carrier} my parcel was delivered, but <there's nothing on the porch|I was home all day and nobody came|the photo shows someone else's door>.
    - I've just ordered a {device} to my old address. Can you redirect it <to my office|to my new flat|to a pickup point>?
    - Do you deliver to <Norway|Puerto Rico|the Isle of Man>, and how long does it take?
    - The box was <crushed|soaked|torn open> when {carrier} handed it over. Please send another {device}.
    - I ordered a {device} and received a {device2}.
    - Tracking for {order} hasn't moved in {few} days. <Is it lost?|Should I worry?|Can you chase it?>
    - Only <one of the two|two of the three|three of the four> items in my order came. Is the {device} being sent separately?
    - I won't be home on {day}. Could the driver <come on another day|leave it with a neighbour|use the side gate>?
    - <Please email me|I've lost|How do I print> the return label for my {device}<.|.|?>
    - My package has been held at customs since {day}. <What paperwork do they need?|Can you get it released?|How long does that usually take?>
    - any chance the {device} can get here by {day}? its a <birthday|housewarming|wedding> present
    - I pre-ordered the {device} in {month}. When will it be dispatched?
    - I missed {carrier} twice and now the parcel is on its way back to you. Can you send it out again?
  shipping borderline:
    - You took {amount} from my card {few} days ago and I still have no {device}. Keep the money, just get it to me.
    - The {device} won't turn on, which is no surprise, as the driver <threw it over the fence|left it in the rain|ran over the box>. I need another one sent.
    - I updated the address in my account, but order {order} still shows the old one. Make sure that it goes to the right house.
    - The invoice lists <two|three|four> sensors and the total is correct, but the carton held only one. Please send the rest.
    - Tech support agreed on {day} that my {device} is faulty and promised a replacement. Has it left the warehouse yet?
    - I checked out as a guest, so I have no login and don't want one. Just tell me when the {device} will get here.
    - I can't finish setting up the {device} because the <power adapter|mounting plate|cable> wasn't in the package. Can you post one?
    - I don't mind the {amount} delivery fee, and I'd even pay more. What matters is that {carrier} brings it before <noon|the weekend|I go abroad>.
  billing borderline:
    - The {device} finally turned up on {day}, so no need to chase it. But I paid {amount} for express delivery and want that fee back.
    - The app was down for {few} days in {month}. It works now, but I expect a credit for the time I lost.
    - I closed my account in {month} and you are still taking {amount} every month. <Stop it.|Please put this right.|How is that possible?>
    - I got back in after resetting my password, thanks. Now I can see two {plan} payments for {month}, and one needs reversing.
    - Tracking shows that my returned {device} reached your warehouse on {day}. When do I get my {amount}?
    - Don't send me any more troubleshooting steps for the {device}. I've <given up|bought another brand|already sent it back>, and I just want my money back.
    - The delivery address on order {order} is right, but the invoice needs to show <my company's name|our purchase order number|our tax ID>. Can you reissue it?
    - My {relative} and I share a login and that's working fine. I'd just like the monthly fee to come off <my card|our joint card|a different card> from now on.
  account borderline:
    - I need my {month} invoice, and I know where to download it, but I can't remember <my password|which email I registered with|my username>.
    - The {amount} charge was legitimate, it was my {relative} using my login. Please <sign everyone else out|help me change the password|add a second verification step>.
    - My new {device} was delivered on {day}, but I've been locked out after too many wrong passwords, so I can't add it yet.
    - The subscription is already cancelled and the refund came through. All that's left is to <wipe my profile|delete my login|erase my details> for good.
    - Nothing is wrong with the {device} itself. My {relative} just can't control it as a guest and needs to be made an admin.
    - Receipts and tracking updates all go to my old <work|university|shared> address. I want to sign in with my personal email from now on.
    - I reinstalled the app to fix a glitch, which worked, but now it wants a code sent to a phone number I gave up in {month}.
    - My late {relative} paid for the {plan} plan. I'm happy to keep paying the same, but the account has to be put in my name.
  technical borderline:
    - I pay {amount} a month for this and the {device} can't even stay online. I don't want a refund, I want it to work.
    - Order {order} arrived on {day}, well packed and on time. Now the {device} won't get past the <Bluetooth|QR code|Wi-Fi> step.
    - I can sign in without any trouble, but then the dashboard <spins forever|shows no graphs|logs a script error> in <Firefox|Safari|Edge>.
    - The app closes itself whenever I tap <Billing|Invoices|Payment history>. I don't need anything from that page, but you should fix the bug.
    - Your courier was lovely and the box was perfect. After {few} weeks of use, though, the {device} has started <overheating|rebooting itself|clicking>. Any ideas?
    - My {relative}'s account and mine both work, yet on both of our phones the {device} takes a full minute to respond.
    - Before I spend {amount} on a new {device}, is there a way to stop the old one from losing its settings?
    - The replacement you shipped has the same fault as the first {device}, <no status light|random restarts|a weak signal>. Could a setting be causing it?
