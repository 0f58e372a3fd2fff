# Two patterns over a workshop's machines: one that trips after running hot, and one that nobody comes to.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: workshop-readings}
spec:
  title: Heat and load of the machines
  key: [machine]
  fields:
    - {name: time, type: timestamp}
    - {name: machine, type: string}
    - {name: heat, type: float, unit: Cel}
    - {name: load, type: float, unit: kW}
  grounding: {topic: workshop.readings}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: workshop-services}
spec:
  title: Visits of a technician
  key: [machine]
  fields:
    - {name: time, type: timestamp}
    - {name: machine, type: string}
  grounding: {topic: workshop.services}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: workshop-trips}
spec:
  title: Trips of the motor protection
  key: [machine]
  fields:
    - {name: time, type: timestamp}
    - {name: machine, type: string}
    - {name: load, type: float, unit: W}
  grounding: {topic: workshop.trips}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: neglected-machines}
spec:
  steps:
    - {name: readings, stream: workshop-readings}
    - {name: services, stream: workshop-services}
    - {name: trips, stream: workshop-trips}

    - name: neglected
      element: pattern
      from: [readings, services, trips]
      with:
        match:
          sequence:
            - {event: readings, as: hot, where: 'heat > quantity("176 °F")', times: {min: 3}}
            - not: services
            - {event: trips, as: trip, where: 'load < hot[0].load'}     # W against kW
        within: 30m
        key: [machine]
        fields:
          - {name: warnings, expression: size(hot)}
          - {name: peak, expression: 'max(hot.map(it, it.heat))'}
          - {name: load, expression: trip.load, unit: kW}
        causes: true
    - {name: findings, element: kafka-publisher, with: {topic: workshop.neglected}}

    - name: unattended
      element: pattern
      from: [trips, services]
      with:
        match:
          sequence: [{event: trips, as: trip}, {not: services}]
        within: 15m
    - {name: calls, element: kafka-publisher, with: {topic: workshop.unattended}}
