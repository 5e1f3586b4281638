rows: support-classification.jsonl
about:
  description: Route a smart-home shop's support tickets to one of four teams. About a third are borderline.
  licence: MIT
  limits:
    - The rows and their labels are model-written, from templates.
    - The four labels are equally common, and every ticket has one right label, unlike a real queue.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Classify the support ticket sent to a shop that sells smart-home devices with an app and a subscription.
  - billing: charges, refunds, invoices, prices, payment methods, changing or cancelling a subscription
  - technical: faults, bugs, set-up and use of a device or the app
  - account: signing in, security, profile details, members and their access, personal data
  - shipping: dispatch, delivery, tracking, return labels, and items that arrive damaged, wrong or incomplete
  If the ticket touches several topics, choose by what the customer needs done now.
  Reply with a JSON object that gives the label under "label".
paraphrases:
  - |-
    A customer of a smart-home shop (devices, an app, a subscription) wrote this ticket. Which team should take it? "billing" handles charges, refunds, invoices, prices, payment methods and subscription changes or cancellations. "technical" handles faults, bugs, set-up and use of devices and the app. "account" handles sign-in, security, profile details, members' access and personal data. "shipping" handles dispatch, delivery, tracking, return labels and damaged, wrong or incomplete deliveries. Where topics mix, go by what the customer needs done now. Answer only with the JSON {"label": "..."}.
  - |-
    Return just a JSON object, {"label": "..."}, naming the category of this ticket to a seller of smart-home devices with an app and a subscription. Use shipping for dispatch, delivery, tracking, return labels or goods that came damaged, wrong or incomplete; account for logins, security, profiles, members' access or personal data; technical for faults, bugs, set-up or use of a device or the app; billing for charges, refunds, invoices, prices, payment methods or changing or ending a subscription. The customer's present request decides between several topics.
  - |-
    You triage tickets for a smart-home shop with an app and a subscription. Work out what the customer needs done now, whatever else is mentioned, and pick one label.
    billing = charges, refunds, invoices, prices, payment methods, subscription changes and cancellations
    technical = device or app faults, bugs, set-up, use
    account = sign-in, security, profile, members and access, personal data
    shipping = dispatch, delivery, tracking, return labels, damaged, wrong or incomplete arrivals
    Your whole output is the JSON {"label": "..."}.
  - |-
    Sort this message to a smart-home retailer (devices, app, subscription) into technical (faults, bugs, setting up or using a device or the app), billing (charges, refunds, invoices, prices, ways to pay, changing or cancelling the subscription), shipping (dispatch, delivery, tracking, return labels, items arriving damaged, wrong or incomplete) or account (signing in, security, profile details, who has access, personal data). If more than one comes up, the action wanted now settles it. Respond in JSON alone, as {"label": "..."}.
  - |-
    Task: ticket routing for a shop that sells smart-home devices, with an app and a subscription.
    1. Find what the customer needs done now; other topics are background.
    2. Charges, refunds, invoices, prices, payment methods, or changing or cancelling a subscription: billing. Faults, bugs, set-up or use of a device or the app: technical. Sign-in, security, profile, members' access or personal data: account. Dispatch, delivery, tracking, return labels, or a damaged, wrong or incomplete delivery: shipping.
    3. Output only {"label": "..."} as JSON.
labels: [billing, technical, account, shipping]
graders: [label_accuracy, allowed_labels]
max_tokens: 32
