about: Press `a` is serviced from second 10 to second 20. Nobody reports the end for `b`, so its state expires.
streams:
  service:
    key: [press]
    fields:
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: press, type: string}
      - {name: status, type: string}
  presses:
    key: [press]
    fields:
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: press, type: string}
steps:
  - {name: orders, stream: service}
  - {name: strokes, stream: presses}
  - name: serviced
    element: in-state
    from: [orders, strokes]
    with: {opens: status == "started", closes: status == "done", expires: 1m}
  - {name: shown, element: log}
input:
  service: [{at: 10, press: a, status: started}, {at: 15, press: b, status: started}, {at: 20, press: a, status: done}]
  presses: [{at: 9, press: a}, {at: 10, press: a}, {at: 20, press: a}, {at: 74, press: b}, {at: 75, press: b}]
output:
  serviced: [{at: 10, press: a}, {at: 74, press: b}]
  serviced.rejected: [{at: 9, press: a}, {at: 20, press: a}, {at: 75, press: b}]
