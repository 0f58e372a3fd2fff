tests:
  - name: a press is left alone while it is serviced, and the limit is lower at night
    given:
      press-service:
        - {time: "2024-01-15T10:00:00Z", press: a, status: started}
        - {time: "2024-01-15T14:00:00Z", press: a, status: done}
      press-readings:
        - {time: "2024-01-15T09:00:00Z", press: a, oil: 85}
        - {time: "2024-01-15T11:00:00Z", press: a, oil: 95}     # it is being serviced
        - {time: "2024-01-15T11:30:00Z", press: b, oil: 86}     # this one is not
        - {time: "2024-01-15T12:00:00Z", press: a, oil: 96}
        - {time: "2024-01-15T13:00:00Z", press: a, oil: 97}
        - {time: "2024-01-15T15:00:00Z", press: a, oil: 87}
        - {time: "2024-01-15T20:59:00Z", press: a, oil: 75}     # 21:59 in Berlin
        - {time: "2024-01-15T21:00:00Z", press: a, oil: 76}
        - {time: "2024-01-16T05:00:00Z", press: a, oil: 77}     # 06:00 there
    expect:
      alerts:
        order: any
        events: [{press: a, oil: 85}, {press: b, oil: 86}, {press: a, oil: 87}, {press: a, oil: 76}]

  - name: a service whose end nobody reports is over after eight hours
    given:
      press-service:
        - {time: "2024-01-15T08:00:00Z", press: a, status: started}
      press-readings:
        - {time: "2024-01-15T15:59:00Z", press: a, oil: 90}
        - {time: "2024-01-15T16:00:00Z", press: a, oil: 91}
    expect:
      alerts: [{oil: 91}]
