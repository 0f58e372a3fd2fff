about: A pump's only reading is repeated when the night of the shutdown begins, and when it is over.
streams:
  pump:
    fields:
      - {name: at, type: timestamp}
steps:
  - {name: readings, stream: pump}
  - {name: shutdown, element: follow-schedule, with: {dates: [2024-03-30], from: "22:00", to: "06:00", timezone: Europe/Berlin}}
  - {name: shown, element: log}
input:
  pump: [{at: "2024-03-30T12:00:00Z"}]
output:
  shutdown:
    - {at: "2024-03-30T12:00:00Z", inside: false, inside_notice: false}
    - {at: "2024-03-30T12:00:00Z", inside: true, inside_notice: true}
    - {at: "2024-03-30T12:00:00Z", inside: false, inside_notice: true}
