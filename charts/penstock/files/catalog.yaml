---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: absence}
spec:
  title: Absence
  description: >-
    Passes each event of the first input that no event of the second follows in time.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: first, description: The events that start a wait.}
    - {name: second, description: The events that end it.}
  parameters:
    - {name: within, type: duration, positive: true, description: How long after a `first` its `second` may come.}
    - {name: key, type: key, optional: true, description: "The fields that must agree; the streams' key unless stated."}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, input: first, emits: atMostOne, description: "Each such `first`, when its wait ends."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: batch-aggregate}
spec:
  title: Batch aggregate
  description: >-
    Emits the aggregates of every so many events of a group.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: fields
          description: The fields to aggregate; numbers, unless they are only counted or picked.
          type: number
          anyTypeWhen: {functions: [count, countDistinct, first, last]}
          many: true
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
  parameters:
    - name: functions
      description: What to compute for each field, as FIELD_FUNCTION. Nulls are skipped.
      anyOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
    - {name: size, type: integer, min: 1, keepsState: true, description: How many events make a batch.}
    - name: timeout
      description: How long after its first event a batch is emitted even if it is not full. Without one, it waits.
      type: duration
      positive: true
      optional: true
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each batch, when it is full or its time is up.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp, description: The time of the first event.}
        - {name: windowEnd, type: timestamp, description: The time of the last event.}
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: bridge}
spec:
  title: Bridge
  description: >-
    Passes events on from one protocol, format or broker to another. The planner inserts this step between neighbours
    that have none in common.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  outputs:
    - {name: out, strategy: keep, emits: one, description: "Each event, unchanged."}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: calendar-aggregate}
spec:
  title: Calendar aggregate
  description: >-
    Emits the aggregates of each local day, week, month or shift. A window begins when the local clock first shows its
    time or jumps over it, so a day has 23 or 25 hours when the clocks change.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: fields
          description: The fields to aggregate; numbers, unless they are only counted or picked.
          type: number
          anyTypeWhen: {functions: [count, countDistinct, first, last]}
          many: true
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
  parameters:
    - name: functions
      description: What to compute for each field, as FIELD_FUNCTION. Nulls are skipped.
      anyOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
    - {name: timezone, type: timeZone, description: "Whose clock counts, such as `Europe/Berlin`."}
    - {name: period, oneOf: [day, week, month], default: day, description: "A window's length. Weeks begin on Monday."}
    - {name: startsAt, type: timeOfDay, optional: true, description: When a period begins; at midnight unless stated.}
    - name: shifts
      description: Cuts each day into windows, each of which lasts until the next begins.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, description: What the output calls it.}
        - {name: start, type: timeOfDay, unique: true, description: When it begins.}
    - {name: emptyWindows, type: boolean, default: false, description: Also emit a group's windows that had no events.}
    - name: maxEmptyWindows
      description: After this many empty windows in a row, a group is silent until its next event.
      type: integer
      min: 1
      max: 10000
      default: 100
      keepsState: true
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  rules:
    - {atMostOne: [startsAt, shifts], help: "each shift has its own `start`, so leave `startsAt` out"}
    - {when: {period: [week, month]}, atMostOne: [period, shifts], help: "shifts repeat daily, so leave `period` out"}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each group and window, at the window's last instant.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp}
        - {name: windowEnd, type: timestamp}
        - {name: shift, type: string, ifGiven: shifts}
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          optionalWhen: {emptyWindows: [true]}
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: cast}
spec:
  title: Cast
  description: >-
    Changes the type of a field. A number that stays a number keeps its unit, and a null stays null. A timestamp counts
    as seconds since 1970. An event whose value does not convert is a dead letter.
    Booleans and timestamps do not convert into each other.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The field to change.}
  parameters:
    - {name: to, oneOf: [boolean, integer, float, string, timestamp], description: Its new type.}
    - name: rounding
      oneOf: [nearest, down, up, towardZero]
      default: nearest
      description: How a float becomes an integer. Halves are rounded away from zero.
    - {name: pattern, type: string, optional: true, description: The strftime pattern of a timestamp as text.}
    - {name: timezone, type: timeZone, default: UTC, description: The zone of a text that is written by `pattern`.}
  rules:
    - when: {to: [timestamp]}
      field: field
      types: [integer, float, string, timestamp]
      convertsTo: s
      help: only a text, or a number that is the time since 1970, can become a timestamp
    - {when: {to: [boolean]}, field: field, types: [boolean, integer, float, string], help: compare the time in `compute`}
  outputs:
    - name: out
      description: Each event, with the field in its new type.
      strategy: transform
      emits: one
      fields:
        - replaces: field
          like: field
          keeps: [meaning, optional]
          type: "{to}"
          cases:
            - {when: {to: [float]}, keeps: [meaning, unit, quality, optional]}
            - {when: {to: [integer]}, keeps: [meaning, unit, optional]}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: compose}
spec:
  title: Compose
  description: >-
    Pairs each event of either input with the latest event of the other.
  category: combine
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: left, description: One stream.}
    - {name: right, description: The other.}
  parameters:
    - {name: key, type: key, optional: true, description: "The fields that must agree; the streams' key unless stated."}
    - {name: within, type: duration, optional: true, description: How much older the other event may be.}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, description: "Each pair, as `left` and `right`."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: compute}
spec:
  title: Compute
  description: >-
    Adds fields that are worked out in CEL. Their types and units follow from the expressions: a length over a time is
    a speed. An event whose result cannot be worked out, as in a division by zero, is a dead letter.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - name: fields
      description: The fields to add. Each sees the fields of the input, and not the other new ones.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - name: type
          oneOf: [boolean, integer, float, string, timestamp]
          optional: true
          description: The type that the result must have. An integer serves as a float.
        - name: unit
          type: unit
          optional: true
          description: The unit to which the result is converted. A result without a unit is taken to be in it.
        - {name: means, type: term, optional: true, description: What the new field means.}
        - {name: expression, type: expression, gives: "{fields.type}", unit: "{fields.unit}", description: Its value.}
  outputs:
    - name: out
      description: Each event, with the new fields.
      strategy: append
      emits: one
      fields: [{forEach: [fields], name: "{fields.name}", like: fields.expression, means: "{fields.means}"}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: convert-unit}
spec:
  title: Convert unit
  description: >-
    Converts a number to another unit. The planner inserts this step where an element needs a unit that a field can
    be converted to.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to convert.}
  parameters:
    - {name: to, type: unit, unitOf: field, description: The new unit.}
  outputs:
    - name: out
      description: Each event, with the field as a float in the new unit.
      strategy: transform
      emits: one
      fields: [{replaces: field, like: field, type: float, unit: "{to}"}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: count-members}
spec:
  title: Count members
  description: >-
    Counts the members of a fleet by the latest value of a field, such as vehicles by zone or machines by state.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: by, type: scalar, description: The field that says where a member counts. With a null it counts nowhere.}
        - name: member
          description: The fields that tell members apart; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: window, type: duration, positive: true, description: How long a member counts after its latest event.}
  state: {}
  outputs:
    - name: out
      description: A value and its number of members, whenever a member comes to it or leaves it.
      strategy: fixed
      key: []
      fields:
        - {name: "{by}", like: by, optional: false}
        - {name: time, type: timestamp}
        - {name: count, type: integer}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: deduplicate}
spec:
  title: Deduplicate
  description: >-
    Drops an event if one with the same values in the chosen fields came shortly before it. Each repeat starts the
    wait anew.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, description: The fields that make two events the same.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: within, type: duration, description: "How far apart two events may be and still count as one; `0s` for equal times."}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The first of each kind.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The repeats.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: failover}
spec:
  title: Failover
  description: >-
    Passes on one input at a time: the first, unless it has failed. The others are its standbys, best first, and must
    have the same fields. It goes by the events' own times, so no stretch of time comes out twice. The planner inserts
    this step for a stream step with `standby`.
  category: merge
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      many: true
      fields:
        - name: groupBy
          many: true
          optional: true
          description: The fields that pick a group, each of which moves by itself; the streams' key unless stated.
  parameters:
    - name: after
      description: An input has failed when it has had no sound event for longer than this.
      type: duration
      positive: true
      keepsState: true
    - name: standbyAfter
      description: The same for the standbys, if they are slower than the first.
      type: duration
      positive: true
      optional: true
      keepsState: true
    - name: backAfter
      description: A better input takes over again when all its events have been sound, and in time, for this long.
      type: duration
      keepsState: true
    - name: check
      description: An event is sound unless one of these fields is outside the `range` or `oneOf` of its own input.
      type: field
      many: true
      optional: true
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, description: The events of the input in use.}
    - {name: primary, strategy: keep, description: Those of them that come from the first input.}
    - {name: standby, strategy: keep, description: Those that come from another.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: filter}
spec:
  title: Filter
  description: >-
    Keeps the events that meet a condition in CEL. Unlike a step's `where`, it offers the others on a port of their own.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: condition, type: expression, gives: boolean, description: What an event must meet.}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events that meet the condition.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events for which it is false or null.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: flatline}
spec:
  title: Flat line
  description: >-
    Reports a sensor that goes on sending, but whose value has stopped moving. It takes events to show that, so a
    silent sensor is not reported. A null neither starts nor ends a flat stretch.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The value to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: for, type: duration, positive: true, keepsState: true, description: How long the value must stay the same.}
    - name: tolerance
      description: "For a number: how far it may stray from the stretch's first value, as a difference or a share."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      optional: true
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: "Once for each flat stretch: the first event that shows it to have lasted so long."
      strategy: append
      emits: atMostOne
      fields: [{name: flatSince, type: timestamp, description: When the stretch began.}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: geofence}
spec:
  title: Geofence
  description: >-
    Reports a position that crosses a circle around a known place. The rim is inside, and a group's first position
    crosses nothing.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", unit: deg, description: The latitude.}
        - {name: longitude, type: float, means: "geo:long", unit: deg, description: The longitude.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - name: center
      description: "An instance with geo:lat and geo:long, a list of them, or {allOf: CLASS}."
      many: true
      keepsState: true
      instanceOf: rdfs:Resource
      members:
        - {name: latitude, property: "geo:lat", type: float, unit: deg, min: -90, max: 90}
        - {name: longitude, property: "geo:long", type: float, unit: deg, min: -180, max: 180}
    - {name: radius, type: float, unit: m, positive: true, keepsState: true, description: The circle's radius.}
    - {name: operation, oneOf: [enter, leave], default: enter, keepsState: true, description: Which crossing to report.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: The event that crosses, once for each place.
      strategy: append
      fields: [{name: place, type: string, description: The full IRI of the place.}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: grid}
spec:
  title: Grid
  description: >-
    Names the cell of a square grid in which a position lies. The grid runs east and south from its origin.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", unit: deg, description: The latitude.}
        - {name: longitude, type: float, means: "geo:long", unit: deg, description: The longitude.}
  parameters:
    - name: origin
      description: The centre of cell 1.1, as an instance with geo:lat and geo:long.
      instanceOf: rdfs:Resource
      members:
        - {name: latitude, property: "geo:lat", type: float, unit: deg, min: -90, max: 90}
        - {name: longitude, property: "geo:long", type: float, unit: deg, min: -180, max: 180}
    - {name: cellWidth, type: quantity, units: [deg, m], positive: true, description: "An angle, or a length at the origin."}
    - {name: cellHeight, type: quantity, units: [deg, m], positive: true, description: "An angle, or a length."}
    - {name: cells, type: integer, min: 1, max: 1000000000, description: The number of cells along each side.}
    - {name: as, type: string, default: cell, description: The name of the new field.}
  outputs:
    - name: out
      description: The events inside the grid, with their cell as EAST.SOUTH.
      strategy: append
      emits: atMostOne
      fields: [{name: "{as}", type: string}]
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The events outside, and those without a position."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-polygon}
spec:
  title: In polygon
  description: >-
    Names the area in which a position lies. An area may have holes and several parts. Its edges are straight in
    longitude and latitude, and count as inside.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", unit: deg, description: The latitude.}
        - {name: longitude, type: float, means: "geo:long", unit: deg, description: The longitude.}
  parameters:
    - name: areas
      description: Areas that are written out here.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: What the area is called in the events.}
        - {name: shape, type: area, description: "A POLYGON or MULTIPOLYGON in WKT or GeoJSON, longitude first."}
    - name: places
      description: "Areas from the knowledge: an instance with GeoSPARQL's asWKT, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      members:
        - {name: shape, property: "http://www.opengis.net/ont/geosparql#asWKT", type: area}
    - name: match
      oneOf: [first, all]
      default: first
      description: Where areas overlap, whether an event comes out for the first of them, or once for each.
    - {name: as, type: string, default: place, description: The name of the new field.}
  rules:
    - {atLeastOne: [areas, places]}
  outputs:
    - name: out
      description: The events inside an area, with its name or its full IRI.
      strategy: append
      fields: [{name: "{as}", type: string}]
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The events outside, and those without a position."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: increase}
spec:
  title: Increase
  description: >-
    Passes each event whose value has risen, or fallen, by a given amount within a sliding window. The rounding of
    decimals is allowed for, so 20.3 is 0.2 above 20.1; a value that stays at zero has not risen by any share.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - name: by
      description: "The least change: a difference, or a share of the earlier value's magnitude such as `20 %`."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      keepsState: true
    - {name: window, type: window, positive: true, description: "How far back it looks: a duration, or `10 events`."}
    - {name: direction, oneOf: [up, down], default: up, description: Whether it looks for a rise or a fall.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event that is that far above the lowest, or below the highest, earlier value in its window.
      strategy: keep
      emits: atMostOne
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: join}
spec:
  title: Windowed join
  description: >-
    Pairs each event of one input with every event of the other that is close to it in time and has the same key.
  category: combine
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: left, description: One stream.}
    - {name: right, description: The other.}
  parameters:
    - {name: within, type: duration, description: "How far apart the two may be, in either order."}
    - {name: key, type: key, optional: true, description: "The fields that must agree; the streams' key unless stated."}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, description: "Each pair, as `left` and `right`, at the time of the later."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: kafka-publisher}
spec:
  title: Kafka publisher
  description: >-
    Publishes each event to a Kafka topic, in the same transaction as the pipeline's state.
  category: sink
  role: sink
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that make a record's key; unless stated, the stream's key if it is still there.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: topic, type: string, description: "The topic. It may not start with `penstock.`."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `csv`."}
    - {name: broker, type: string, optional: true, description: A Broker; the installation's own Kafka unless stated.}
  publishes: {protocol: kafka, topic: topic, key: key, format: format, broker: broker}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: label}
spec:
  title: Label
  description: >-
    Adds the name of the range in which a number lies. A range reaches from the limit of the one before up to, but not
    including, its own. A null has the label null.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to label.}
  parameters:
    - name: ranges
      description: The ranges, from the lowest up.
      type: record
      many: true
      members:
        - {name: below, type: float, unitOf: field, description: "Its limit: a quantity, or {field: NAME}."}
        - {name: label, type: string, description: Its name.}
    - {name: otherwise, type: string, description: The label from the last limit up.}
    - {name: as, type: string, default: label, description: The name of the new field.}
  rules:
    - {ordered: [ranges.below], strictly: true, help: list the ranges from the lowest limit to the highest}
  outputs:
    - name: out
      description: Each event, with its label.
      strategy: append
      emits: one
      fields: [{name: "{as}", like: field, keeps: [optional], type: string}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: live-aggregate}
spec:
  title: Live aggregate
  description: >-
    Emits the aggregates of a group's sliding window whenever an event enters or leaves it, so that its latest result
    is always true of the present.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: fields
          description: The fields to aggregate; numbers, unless they are only counted or picked.
          type: number
          anyTypeWhen: {functions: [count, countDistinct, first, last]}
          many: true
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
  parameters:
    - name: functions
      description: What to compute for each field, as FIELD_FUNCTION. Nulls are skipped.
      anyOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
    - {name: window, type: duration, positive: true, description: How long an event stays in the window.}
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: The group's aggregates after each change. Once its window is empty, counts are 0 and the rest are null.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: time, type: timestamp}
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          optional: true
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: log}
spec:
  title: Log
  description: >-
    Writes each event to its pod's log, as a line of JSON.
  category: sink
  role: sink
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: lookup}
spec:
  title: Lookup
  description: >-
    Adds facts from the knowledge about the thing that an event names.
  category: enrich
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The field that names the thing.}
  parameters:
    - {name: by, type: term, description: The property whose value equals that field.}
    - name: add
      description: The facts to add.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - {name: property, type: term, description: "The property that holds the fact, and so the field's meaning."}
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: The field's type.}
        - {name: unit, type: unit, optional: true, description: The unit to which the fact is converted.}
    - {name: table, table: {by: by, matches: field, columns: add}, description: "The facts, as the planner found them."}
  outputs:
    - name: out
      description: Each event about a known thing, with its facts.
      strategy: append
      emits: atMostOne
      fields:
        - {forEach: [add], name: "{add.name}", type: "{add.type}", means: "{add.property}", unit: "{add.unit}"}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events for which the thing or a fact is unknown.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: motion}
spec:
  title: Distance and speed
  description: >-
    Adds how far, and how fast, something has moved since its last position, along the Earth's surface. A second
    position at the same instant has no speed, and is a dead letter.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", unit: deg, description: The latitude.}
        - {name: longitude, type: float, means: "geo:long", unit: deg, description: The longitude.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: distanceAs, type: string, default: distance, keepsState: true, description: The name of the distance.}
    - {name: speedAs, type: string, default: speed, keepsState: true, description: The name of the speed.}
    - {name: within, type: duration, positive: true, optional: true, keepsState: true, description: A last position that is older than this does not count.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event. Both fields are null for a group's first position, and where the position is.
      strategy: append
      emits: one
      fields:
        - {name: "{distanceAs}", type: float, unit: m, optional: true}
        - {name: "{speedAs}", type: float, unit: m/s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: moving-aggregate}
spec:
  title: Moving aggregate
  description: >-
    Adds to each event the aggregates of a window that slides with it.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: fields
          description: The fields to aggregate; numbers, unless they are only counted or picked.
          type: number
          anyTypeWhen: {functions: [count, countDistinct, first, last]}
          many: true
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
  parameters:
    - name: functions
      description: What to compute for each field, as FIELD_FUNCTION. Nulls are skipped.
      anyOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
    - {name: window, type: window, positive: true, description: "How far back it reaches: a duration, or `10 events`."}
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event, with the aggregates of its window.
      strategy: append
      emits: one
      fields:
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: numeric-filter}
spec:
  title: Numeric filter
  description: >-
    Compares a number in each event with a limit.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to compare.}
  parameters:
    - {name: operator, oneOf: ["<", "<=", "==", "!=", ">=", ">"], description: How the field must compare with the value.}
    - {name: value, type: float, unitOf: field, description: "The limit: a quantity, or {field: NAME} for another field."}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events that meet the condition.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The others, and those whose value is null."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: observe}
spec:
  title: Observe
  description: >-
    Reports a value that stays outside its limits for some time, even if the sensor then says no more. A null neither
    starts nor ends such a run.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: min, type: float, unitOf: field, optional: true, keepsState: true, description: The lowest value that is fine.}
    - {name: max, type: float, unitOf: field, optional: true, keepsState: true, description: The highest that is fine.}
    - {name: for, type: duration, description: How long the value must stay outside.}
  rules:
    - {atLeastOne: [min, max]}
    - {ordered: [min, max]}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: "Once for each run that lasts so long: its latest event."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: on-change}
spec:
  title: On change
  description: >-
    Passes an event only if its value differs from the last one that was passed. With a deadband, a number must
    differ by more than that, so a slow drift shows and noise does not. A null never passes.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The value to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - name: deadband
      description: "For a number: the change that is too small to pass, as a difference or a share such as `2 %`."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      optional: true
      keepsState: true
    - name: heartbeat
      description: An unchanged value passes too, once the last one that passed is this old.
      type: duration
      positive: true
      optional: true
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: Each group's first event and each change.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: outlier}
spec:
  title: Outlier
  description: >-
    Finds values that are far from their moving baseline: the mean of the earlier values in a sliding window. An
    outlier joins the baseline like any value, so a lasting change of level soon stops being one.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: window, type: window, positive: true, description: "How far back the baseline reaches: a duration, or `60 events`."}
    - {name: deviations, type: float, positive: true, default: 3, keepsState: true, description: An outlier is more than this many standard deviations away.}
    - name: tolerance
      description: "A value this close to the baseline is never an outlier: a difference, or a share such as `2 %`."
      type: float
      unitOf: field
      difference: true
      relative: true
      min: 0
      optional: true
      keepsState: true
    - {name: warmUp, type: integer, min: 2, default: 10, keepsState: true, description: "The values that a baseline needs, unless its window holds fewer when full."}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each outlier, with the baseline's mean and standard deviation.
      strategy: append
      emits: atMostOne
      fields:
        - {name: "{field}_baseline", like: field, keeps: [meaning, unit], type: float}
        - {name: "{field}_spread", like: field, keeps: [unit], type: float, difference: true}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: pivot}
spec:
  title: Pivot
  description: >-
    Turns rows of a tag and a value, as historians and gateways send them, into events with one typed field for each
    tag, each with its own meaning and unit. Of two rows with the same tag, the later counts.
  category: combine
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: tag, type: string, description: The field that says what a row is about.}
        - {name: value, type: scalar, description: The field that holds its value.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - name: tags
      description: The fields to make.
      type: record
      many: true
      members:
        - {name: tag, type: string, unique: true, description: The tag of its rows.}
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - {name: type, oneOf: [boolean, integer, float, string], default: float, description: Its type.}
        - {name: unit, type: unit, optional: true, description: The unit in which its rows have their values.}
        - {name: means, type: term, optional: true, description: What it means.}
    - {name: within, type: duration, default: 0s, keepsState: true, description: How long after an event's first row the others may come.}
    - name: hold
      description: A tag without a row keeps its last value for this long, which suits tags that are sent on change.
      type: duration
      default: 0s
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for the rows that belong together, `within` after the first. A tag without a value is null.
      strategy: custom
      emits: atMostOne
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: time, type: timestamp, description: The time of the first row.}
        - {forEach: [tags], name: "{tags.name}", type: "{tags.type}", unit: "{tags.unit}", means: "{tags.means}", optional: true}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The rows whose tag is not listed.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: polygon-geofence}
spec:
  title: Polygon geofence
  description: >-
    Reports a position that crosses into or out of an area, which may have holes and several parts. Its edges are
    straight in longitude and latitude, and count as inside. A group's first position crosses nothing, and an event
    without a position is passed over.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", unit: deg, description: The latitude.}
        - {name: longitude, type: float, means: "geo:long", unit: deg, description: The longitude.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - name: areas
      description: Areas that are written out here.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, unique: true, description: What the area is called in the events.}
        - {name: shape, type: area, description: "A POLYGON or MULTIPOLYGON in WKT or GeoJSON, longitude first."}
    - name: places
      description: "Areas from the knowledge: an instance with GeoSPARQL's asWKT, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      keepsState: true
      members:
        - {name: shape, property: "http://www.opengis.net/ont/geosparql#asWKT", type: area}
    - {name: operation, oneOf: [enter, leave, both], default: enter, keepsState: true, description: Which crossings to report.}
  rules:
    - {atLeastOne: [areas, places]}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: The event that crosses, once for each area; first for those that it leaves.
      strategy: append
      fields:
        - {name: place, type: string, description: The area's name or its full IRI.}
        - {name: crossing, type: string, oneOf: [enter, leave], description: Which way it crossed.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: project}
spec:
  title: Project
  description: >-
    Keeps the listed fields, in that order, and drops the rest. A nested field stays in its object.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, description: The fields to keep.}
  outputs:
    - name: out
      description: Each event, with only those fields.
      strategy: custom
      emits: one
      fields: [{copy: fields}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: rank}
spec:
  title: Rank
  description: >-
    Ranks groups by the latest value of a field. Of equal values, the group that sorts first leads.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number that ranks. A null takes the group out of the ranking.}
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
        - {name: show, many: true, optional: true, description: More fields of each group's latest event to list.}
  parameters:
    - {name: k, type: integer, min: 1, max: 1000, keepsState: true, description: How many groups to list.}
    - {name: order, oneOf: [highest, lowest], default: highest, description: Which values lead.}
    - {name: window, type: duration, positive: true, description: How long a value counts if no newer one comes.}
  state: {}
  outputs:
    - name: out
      description: The ranking, once for each instant at which anything in it changes.
      strategy: fixed
      key: []
      fields:
        - {name: time, type: timestamp}
        - name: ranking
          type: list
          items:
            type: object
            fields:
              - {name: "{groupBy}", forEach: [groupBy], like: groupBy}
              - {name: "{field}", like: field, optional: false}
              - {name: "{show}", forEach: [show], like: show}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: rename}
spec:
  title: Rename
  description: >-
    Gives a field a new name. It keeps its meaning, unit and quality.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, description: The field to rename.}
  parameters:
    - name: to
      type: string
      description: Its new full name. OBJECT.NAME keeps a nested field in its object; any other goes to the top level.
  outputs:
    - name: out
      description: Each event, with the field under its new name.
      strategy: transform
      emits: one
      fields: [{replaces: field, copy: field, name: "{to}"}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: route}
spec:
  title: Route
  description: >-
    Sends each event to a port of its own choosing, by conditions in CEL. A step reads a route as `STEP.NAME`.
  category: split
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - name: routes
      description: The routes, in the order in which they are tried.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of its port.}
        - {name: when, type: expression, gives: boolean, description: What an event must meet.}
    - name: match
      oneOf: [first, all]
      default: first
      description: Whether an event takes the first route that it meets, or all of them.
  outputs:
    - {name: "{routes.name}", forEach: routes, strategy: keep, emits: atMostOne, description: The events of a route.}
    - {name: unmatched, strategy: keep, emits: atMostOne, description: The events that take no route.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: sample}
spec:
  title: Sample
  description: >-
    Thins a stream out. It passes the first event in each interval of time, aligned to the epoch, or the first of
    every so many events.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: every, type: window, positive: true, description: "An interval such as `1m`, or a count such as `10 events`."}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The sample.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: sequence}
spec:
  title: Sequence
  description: >-
    Pairs each event of the first input with the earliest event of the second that follows it in time. One second
    event may serve several first ones.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: first, description: The events that start a wait.}
    - {name: second, description: The events that end it.}
  parameters:
    - {name: within, type: duration, positive: true, description: How long after a `first` its `second` may come.}
    - {name: key, type: key, optional: true, description: "The fields that must agree; the streams' key unless stated."}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, description: "Each pair, as `first` and `second`, at the time of the second."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: session-aggregate}
spec:
  title: Session aggregate
  description: >-
    Emits the aggregates of each run of events that follow each other closely, once a pause has ended it.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: fields
          description: The fields to aggregate; numbers, unless they are only counted or picked.
          type: number
          anyTypeWhen: {functions: [count, countDistinct, first, last]}
          many: true
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
  parameters:
    - name: functions
      description: What to compute for each field, as FIELD_FUNCTION. Nulls are skipped.
      anyOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
    - {name: gap, type: duration, positive: true, description: The longest pause within a session.}
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each session, `gap` after its last event.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp, description: The time of the first event.}
        - {name: windowEnd, type: timestamp, description: The time of the last event.}
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: silence}
spec:
  title: Silence
  description: >-
    Reports each member of a fleet that goes silent, and again when it comes back. A member is known from its first
    event. On a cluster, no silence is reported before the stream's `time.idleAfter` has passed; at the end of a file,
    every member goes silent.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a member; the stream's key unless stated."}
  parameters:
    - {name: after, type: duration, positive: true, keepsState: true, description: How long a member may go without an event.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: A member that has gone silent or has come back.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: time, type: timestamp, description: "When `after` ran out, or when it came back."}
        - {name: status, type: string, oneOf: [silent, back]}
        - {name: lastSeen, type: timestamp, description: The time of its last event before the silence.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: simulator}
spec:
  title: Simulator
  description: >-
    Feeds a stream with made-up events that fit its fields, key and frequency (1 Hz unless stated). Each number swings
    through its `range`, or what is usual for its unit, in 90 seconds or 40 events, whichever is longer. An optional
    field is null now and then.
  category: source
  role: source
  image: penstock-standard
  contract: native
  parameters:
    - {name: seed, type: integer, default: 1, description: The same seed gives the same values at the same times.}
    - name: members
      description: How many members a stream with a key has, as far as the key's `oneOf` or `range` allows.
      type: integer
      min: 1
      max: 100000
      default: 3
  outputs:
    - {name: out, strategy: custom, description: Events with the fields of the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: template}
spec:
  title: Template
  description: >-
    Adds a text that is filled in from each event. In the template, `{EXPRESSION}` stands for the value of any CEL
    expression, a null reads `null`, and `{{` and `}}` are braces.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: text, type: template, description: The text with its placeholders.}
    - {name: as, type: string, default: text, description: The name of the new field.}
  outputs:
    - name: out
      description: Each event, with the text.
      strategy: append
      emits: one
      fields: [{name: "{as}", type: string}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: text-filter}
spec:
  title: Text filter
  description: >-
    Compares a text in each event with a given text or a regular expression.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: string, description: The text to compare.}
  parameters:
    - name: operator
      oneOf: [equals, contains, startsWith, endsWith, matches]
      description: How the field must compare with the value. Case matters.
    - {name: value, type: string, description: "The text, or for `matches` a regular expression."}
  rules:
    - {when: {operator: [matches]}, regex: value}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events that meet the condition.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The others, and those whose value is null."}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: threshold}
spec:
  title: Threshold with hysteresis
  description: >-
    Raises an alarm when a value reaches one limit, and clears it only when the value is back at another, so that a
    value near the limit does not make it flap. A null changes nothing.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: number, description: The number to watch.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: direction, oneOf: [above, below], default: above, description: On which side of the limit the alarm is.}
    - {name: raiseAt, type: float, unitOf: field, keepsState: true, description: The value at which the alarm is raised.}
    - {name: clearAt, type: float, unitOf: field, keepsState: true, description: The value at which it is cleared.}
    - {name: as, type: string, default: alarm, keepsState: true, description: The name of the new field.}
  rules:
    - {when: {direction: [above]}, ordered: [clearAt, raiseAt], strictly: true, help: "for a low alarm, set `direction: below`"}
    - {when: {direction: [below]}, ordered: [raiseAt, clearAt], strictly: true, help: "for a high alarm, set `direction: above`"}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event that raises or clears the alarm.
      strategy: append
      emits: atMostOne
      fields: [{name: "{as}", type: boolean, description: True if the event raises the alarm.}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: throttle}
spec:
  title: Throttle
  description: >-
    Lets at most so many events through in any stretch of time, such as one alert in ten minutes for each machine.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: limit, type: integer, min: 1, max: 1000000, default: 1, keepsState: true, description: How many events may pass.}
    - {name: per, type: duration, positive: true, keepsState: true, description: The stretch of time.}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events within the limit.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events beyond it.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: time-between}
spec:
  title: Time between
  description: >-
    Adds the time from one timestamp of an event to another. It is negative if the end comes first, and null if either
    is null.
  category: translate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: start, type: timestamp, description: The earlier time.}
        - {name: end, type: timestamp, description: The later time.}
  parameters:
    - {name: unit, oneOf: [ns, us, ms, s, min, h, d], default: s, description: The unit of the new field.}
    - {name: as, type: string, default: elapsed, description: The name of the new field.}
  outputs:
    - name: out
      description: Each event, with that time.
      strategy: append
      emits: one
      fields: [{name: "{as}", type: float, unit: "{unit}", difference: true, optional: true}]
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: time-in-state}
spec:
  title: Time in state
  description: >-
    Says for each window of time how long something spent in each state. A state lasts until an event tells of
    another, so it suits devices that report only changes. Windows are aligned to the epoch; the time before a
    group's first event, and after a null, belongs to no state.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: scalar, description: The field that holds the state.}
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: window, type: duration, positive: true, description: The length of a window.}
    - name: holdWindows
      description: A state lasts into at most this many windows after that of its last event; then it is unknown.
      type: integer
      min: 0
      max: 10000
      default: 100
      keepsState: true
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each group, window and state, at the window's last instant.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp}
        - {name: windowEnd, type: timestamp}
        - {name: "{field}", like: field, optional: false}
        - {name: duration, type: float, unit: s, description: The time spent in the state.}
        - {name: share, type: float, unit: "%", description: That time as a share of the window.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: top-k}
spec:
  title: Top k
  description: >-
    Ranks groups by how many events they had in a sliding window. Of equal counts, the group whose last event came
    later leads.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: k, type: integer, min: 1, max: 10000, keepsState: true, description: How many groups to list.}
    - {name: window, type: window, positive: true, description: "How far back it reaches: a duration, or `10 events`."}
  state: {}
  outputs:
    - name: out
      description: The ranking, after each event that changes which groups lead or their order.
      strategy: fixed
      emits: atMostOne
      key: []
      fields:
        - {name: time, type: timestamp}
        - name: ranking
          type: list
          items:
            type: object
            fields:
              - {name: "{groupBy}", forEach: [groupBy], like: groupBy}
              - {name: count, type: integer}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: union}
spec:
  title: Union
  description: >-
    Makes one stream of several that have the same fields, in the order of their times. Units are converted to those
    of the first. A late event is not lost: it goes on at once, in no promised place among the others.
  category: merge
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      many: true
      fields:
        - name: groupBy
          many: true
          optional: true
          description: The fields by which its work is shared out; the streams' key unless stated.
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, description: The events of all inputs.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: unnest}
spec:
  title: Unnest
  description: >-
    Makes an event of each item of a list. The item takes the list's place, and the other fields and the time are
    repeated.
  category: split
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: field, type: list, description: The list.}
  parameters:
    - {name: as, type: string, optional: true, description: The name of the item; that of the list unless stated.}
    - {name: indexAs, type: string, optional: true, description: "A new field for the item's place, counted from 0."}
  outputs:
    - name: out
      description: One event for each item, in the list's order.
      strategy: transform
      fields:
        - {replaces: field, itemOf: field, name: "{as}"}
        - {name: "{indexAs}", ifGiven: indexAs, type: integer}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The events whose list is empty or null.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: window-aggregate}
spec:
  title: Window aggregate
  description: >-
    Emits the aggregates of each window of time that had events. Windows are aligned to the epoch, and hold their
    start but not their end.
  category: aggregate
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - name: fields
          description: The fields to aggregate; numbers, unless they are only counted or picked.
          type: number
          anyTypeWhen: {functions: [count, countDistinct, first, last]}
          many: true
        - name: groupBy
          description: The fields that pick a group; the stream's key unless stated.
          many: true
          optional: true
  parameters:
    - name: functions
      description: What to compute for each field, as FIELD_FUNCTION. Nulls are skipped.
      anyOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
    - {name: window, type: duration, positive: true, description: The length of a window.}
    - name: every
      description: How often one starts. If shorter than `window` they overlap; if longer, events between them are in none.
      type: duration
      positive: true
      optional: true
    - {name: emptyWindows, type: boolean, default: false, description: Also emit a group's windows that had no events.}
    - name: maxEmptyWindows
      description: After this many empty windows in a row, a group is silent until its next event.
      type: integer
      min: 1
      max: 10000
      default: 100
      keepsState: true
    - {name: percentile, type: float, min: 0, max: 100, default: 95, keepsState: true, description: Which percentile.}
  rules:
    - {ordered: [every, window], anyOrder: true, maxRatio: 100000, help: "leave `every` out for windows that do not overlap"}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: One event for each group and window, at the window's last instant.
      strategy: custom
      key: [groupBy]
      fields:
        - {copy: groupBy}
        - {name: windowStart, type: timestamp}
        - {name: windowEnd, type: timestamp}
        - name: "{fields}_{functions}"
          forEach: [fields, functions]
          like: fields
          optionalWhen: {emptyWindows: [true]}
          cases:
            - {when: {functions: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {functions: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {functions: [sum]}, keeps: [type, unit, optional]}
            - {when: {functions: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {functions: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {functions: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {functions: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  groundings: {protocols: [kafka], formats: [any]}
