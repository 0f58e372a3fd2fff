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
  state: {groupBy: key, alarms: true}
  outputs:
    - {name: out, strategy: keep, input: first, emits: atMostOne, description: "Each such `first`, when its wait ends."}
  optimiser: {deterministic: true, reduces: true}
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
    - name: also
      description: Further results, each of one field and under a name of its own.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The name of the result.}
        - {name: field, type: field, description: The field to aggregate.}
        - name: function
          description: What to compute. Here `min` and `max` also take timestamps.
          oneOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
        - {name: percentile, type: float, min: 0, max: 100, optional: true, description: The step's unless stated.}
  rules:
    - {forEach: also, when: {also.function: [min, max]}, field: also.field, types: [integer, float, timestamp]}
    - forEach: also
      when: {also.function: [sum, avg, median, stddev, percentile, timeAvg, delta, rate]}
      field: also.field
      types: [integer, float]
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
        - name: "{also.name}"
          forEach: [also]
          like: also.field
          cases:
            - {when: {also.function: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {also.function: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {also.function: [sum]}, keeps: [type, unit, optional]}
            - {when: {also.function: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {also.function: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {also.function: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {also.function: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: classify}
spec:
  title: Classify
  description: >-
    Gives each event its classes, by the definitions in the knowledge. A property of a definition is read from the
    field that means it. Later steps ask for a class with `isA("CLASS")`, and a pattern with `is`.
  category: enrich
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, optional: true, description: The only fields whose values count; all unless stated.}
  parameters:
    - name: classes
      type: classes
      over: fields
      optional: true
      description: The classes to look for, with those below them; unless stated, all that these events can be told to have.
    - {name: as, type: string, default: types, description: The name of the new field.}
  outputs:
    - name: out
      description: Each event, with the full IRIs of its classes in alphabetical order.
      strategy: append
      emits: one
      fields: [{name: "{as}", like: classes, means: "rdf:type"}]
  groundings: {protocols: [kafka], formats: [any]}
  optimiser: {deterministic: true}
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
  optimiser: {deterministic: true}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: dashboard}
spec:
  title: Dashboard
  description: >-
    Shows events live in the console, as line charts, gauges, values, tables, bars, maps and heat maps. Without
    `widgets`, they are proposed from the fields' meaning, units and ranges. It remembers each member's recent history,
    thinned out to the lowest and highest values of each stretch of time, so that no peak is lost.
  category: sink
  role: sink
  image: penstock-standard
  contract: native
  delivery: exactlyOnce
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that tell members apart, each of which gets its own line; the stream's key unless stated.
          type: scalar
          many: true
          optional: true
  parameters:
    - name: title
      description: Its heading in the console; the pipeline's name unless stated.
      type: string
      optional: true
      keepsState: true
    - name: widgets
      description: What to show, in this order; proposed from the fields unless stated.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: type, oneOf: [line, gauge, value, table, bar, map, heatmap], description: The kind of widget.}
        - {name: title, type: string, optional: true, description: Its heading; the field's name unless stated.}
        - {name: field, type: field, optional: true, description: "What a gauge, value, bar or heat map shows."}
        - name: fields
          description: The numbers of a line chart, or the columns of a table, which has all fields unless stated.
          type: field
          many: true
          optional: true
        - {name: latitude, type: field, optional: true, description: The latitude of a map's positions.}
        - {name: longitude, type: field, optional: true, description: Their longitude.}
        - name: min
          description: The low end of the scale for `field`; that of its range unless stated.
          type: float
          unitOf: widgets.field
          optional: true
        - {name: max, type: float, unitOf: widgets.field, optional: true, description: The high end of that scale.}
    - name: history
      description: How far back the charts reach, at least. A longer history is thinned out more.
      type: duration
      min: 10s
      max: 31d
      default: 10m
      keepsState: true
    - name: members
      description: How many members a task shows at most. One that is silent for all of the history makes way for a new one.
      type: integer
      min: 1
      max: 1000
      default: 200
      keepsState: true
  rules:
    - {forEach: widgets, when: {widgets.type: [gauge, value, bar, heatmap]}, atLeastOne: [widgets.field]}
    - {forEach: widgets, when: {widgets.type: [line]}, atLeastOne: [widgets.fields]}
    - {forEach: widgets, when: {widgets.type: [map]}, atLeastOne: [widgets.latitude]}
    - {forEach: widgets, when: {widgets.type: [map]}, atLeastOne: [widgets.longitude]}
    - forEach: widgets
      atMostOne: [widgets.field, widgets.fields, widgets.latitude]
      help: a line chart and a table take `fields`, a map takes `latitude` and `longitude`, and the others take `field`
    - forEach: widgets
      ifGiven: widgets.min
      atLeastOne: [widgets.field]
      help: only a gauge, a bar and a heat map have a scale to set
    - forEach: widgets
      ifGiven: widgets.max
      atLeastOne: [widgets.field]
      help: only a gauge, a bar and a heat map have a scale to set
    - {forEach: widgets, when: {widgets.type: [gauge, bar]}, field: widgets.field, types: [integer, float]}
    - {forEach: widgets, when: {widgets.type: [heatmap]}, field: widgets.field, types: [integer, float, boolean]}
    - {forEach: widgets, when: {widgets.type: [line]}, field: widgets.fields, types: [integer, float, boolean]}
    - forEach: widgets
      when: {widgets.type: [value]}
      field: widgets.field
      types: [integer, float, boolean, string, timestamp, list]
    - forEach: widgets
      when: {widgets.type: [table]}
      field: widgets.fields
      types: [integer, float, boolean, string, timestamp, list]
    - {forEach: widgets, field: widgets.latitude, types: [integer, float], convertsTo: deg}
    - {forEach: widgets, field: widgets.longitude, types: [integer, float], convertsTo: deg}
    - {forEach: widgets, ordered: [widgets.min, widgets.max], strictly: true}
  state: {groupBy: key, anyFields: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser:
    deterministic: true
    independent: events
    reduces: true
    selects: {condition: condition}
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
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: follow-schedule}
spec:
  title: Follow a schedule
  description: >-
    Marks each event as `in-schedule` does. Whenever the schedule begins or ends, it repeats each group's latest event
    as a notice, up to 100 times. The planner inserts this step before one whose clock a context pauses.
  category: enrich
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: groupBy, many: true, optional: true, description: "The fields that pick a group; the stream's key unless stated."}
  parameters:
    - {name: timezone, type: timeZone, keepsState: true, description: "Whose clock counts, such as `Europe/Berlin` or `UTC`."}
    - {name: from, type: timeOfDay, keepsState: true, default: "00:00", description: When it begins.}
    - {name: to, type: timeOfDay, keepsState: true, default: "00:00", description: "When it is over: on the next day, unless this is later than `from`."}
    - {name: days, anyOf: [mon, tue, wed, thu, fri, sat, sun], optional: true, keepsState: true, description: The days of the week; all unless stated.}
    - name: dates
      description: "The dates, each like `2026-12-24`, `2026-08-01 to 2026-08-14`, or `12-24` for every year; all unless stated."
      type: dates
      many: true
      optional: true
      keepsState: true
    - {name: except, type: dates, many: true, optional: true, keepsState: true, description: "Dates that are left out, such as holidays."}
    - {name: as, type: string, default: inside, keepsState: true, description: The name of the new field.}
  state: {groupBy: groupBy}
  outputs:
    - name: out
      description: Each event and each notice, with the answer.
      strategy: append
      emits: any
      fields: [{name: "{as}", type: boolean}, {name: "{as}_notice", type: boolean}]
  optimiser: {deterministic: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-place}
spec:
  title: In place
  description: >-
    Tells whether a position lies in any of some areas and circles. Edges are inside, and an event without a position is
    outside. The planner inserts this step for a context with a `place`.
  category: geo
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: latitude, type: float, means: "geo:lat", description: "The latitude, in degrees unless it has another unit."}
        - {name: longitude, type: float, means: "geo:long", description: The longitude.}
  parameters:
    - {name: area, type: area, optional: true, description: "A POLYGON or MULTIPOLYGON in WKT or GeoJSON, longitude first."}
    - name: places
      description: "Areas from the knowledge: an instance with GeoSPARQL's asWKT, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      members:
        - {name: shape, property: "http://www.opengis.net/ont/geosparql#asWKT", type: area}
    - name: center
      description: "Circles around what the knowledge has: an instance with geo:lat and geo:long, a list of them, or {allOf: CLASS}."
      instanceOf: rdfs:Resource
      many: true
      optional: true
      members:
        - {name: latitude, property: "geo:lat", type: float, unit: deg, min: -90, max: 90}
        - {name: longitude, property: "geo:long", type: float, unit: deg, min: -180, max: 180}
    - name: around
      description: Circles around points that are written out here.
      type: record
      many: true
      optional: true
      members:
        - {name: latitude, type: float, unit: deg, min: -90, max: 90, description: The point's latitude.}
        - {name: longitude, type: float, unit: deg, min: -180, max: 180, description: Its longitude.}
    - {name: radius, type: float, unit: m, positive: true, optional: true, description: The radius of each circle.}
    - {name: as, type: string, default: inside, description: The name of the new field on `marked`.}
  rules:
    - {atLeastOne: [area, places, center, around]}
    - {ifGiven: center, atLeastOne: [radius]}
    - {ifGiven: around, atLeastOne: [radius]}
    - {ifGiven: radius, atLeastOne: [center, around]}
    - {field: latitude, convertsTo: deg}
    - {field: longitude, convertsTo: deg}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events inside.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The others.}
    - {name: marked, strategy: append, emits: one, description: "Each event, with the answer.", fields: [{name: "{as}", type: boolean}]}
  optimiser: {deterministic: true, independent: events, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-schedule}
spec:
  title: In schedule
  description: >-
    Tells whether an event's time is in a schedule, by the local clock. Hours that cross midnight belong to the day on
    which they begin. The planner inserts this step for a context with a `schedule`.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: timezone, type: timeZone, description: "Whose clock counts, such as `Europe/Berlin` or `UTC`."}
    - {name: from, type: timeOfDay, default: "00:00", description: When it begins.}
    - {name: to, type: timeOfDay, default: "00:00", description: "When it is over: on the next day, unless this is later than `from`."}
    - {name: days, anyOf: [mon, tue, wed, thu, fri, sat, sun], optional: true, description: The days of the week; all unless stated.}
    - name: dates
      description: "The dates, each like `2026-12-24`, `2026-08-01 to 2026-08-14`, or `12-24` for every year; all unless stated."
      type: dates
      many: true
      optional: true
    - {name: except, type: dates, many: true, optional: true, description: "Dates that are left out, such as holidays."}
    - {name: as, type: string, default: inside, description: The name of the new field on `marked`.}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The events in the schedule.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The others.}
    - {name: marked, strategy: append, emits: one, description: "Each event, with the answer.", fields: [{name: "{as}", type: boolean}]}
  optimiser: {deterministic: true, independent: events, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: in-state}
spec:
  title: In state
  description: >-
    Tells whether a state that another stream opens and closes is open at an event's time. An event at the time of the
    opening is inside, and one at the time of the closing is outside. The planner inserts this step for a context with
    a `state`.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: control, description: The events that open and close the state.}
    - name: events
      description: The events to judge.
      fields:
        - {name: members, many: true, optional: true, description: The fields that pick who gets a notice on `followed`.}
  parameters:
    - {name: opens, type: expression, gives: boolean, keepsState: true, description: What an event must meet to open the state.}
    - name: closes
      description: What an event must meet to close it. One that meets both closes it.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
    - {name: expires, type: duration, positive: true, optional: true, keepsState: true, description: It closes by itself this long after it was last opened.}
    - {name: initially, oneOf: [closed, open], default: closed, keepsState: true, description: What it is until an event says otherwise.}
    - {name: key, type: key, optional: true, description: "The fields that must agree, or `[]` for one state for all; the streams' key unless stated."}
    - {name: as, type: string, default: inside, keepsState: true, description: The name of the new field on `marked`.}
    - {name: notices, type: boolean, default: false, keepsState: true, description: Whether anything is emitted on `followed`.}
  rules:
    - {atLeastOne: [closes, expires], help: 'for a state that stays open, write `closes: "false"`'}
  state: {groupBy: key}
  outputs:
    - {name: out, strategy: keep, input: events, emits: atMostOne, description: The events while it is open.}
    - {name: rejected, strategy: keep, input: events, emits: atMostOne, description: The others.}
    - name: marked
      description: Each event, with the answer.
      strategy: append
      input: events
      emits: one
      fields: [{name: "{as}", type: boolean}]
    - name: followed
      description: As `marked`. Whenever the state opens or closes, also each member's latest event, as a notice.
      strategy: append
      input: events
      emits: any
      fields: [{name: "{as}", type: boolean}, {name: "{as}_notice", type: boolean}]
  optimiser: {deterministic: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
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
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json`, `avro` or `protobuf`."}
    - {name: broker, type: string, optional: true, description: A Broker; the installation's own Kafka unless stated.}
    - name: registry
      description: For `avro`, the schema registry in which the events' schema is registered, as `TOPIC-value`.
      type: record
      optional: true
      members:
        - {name: url, type: string, description: Where its API is.}
        - {name: username, type: string, optional: true, description: The user's name.}
        - {name: password, type: secret, optional: true, description: The password.}
        - {name: token, type: secret, optional: true, description: A bearer token.}
        - name: tls
          description: The certificates for an `https` URL.
          type: record
          optional: true
          members:
            - {name: ca, type: secret, optional: true, description: The authority; the public ones unless stated.}
            - {name: certificate, type: secret, optional: true, description: The client's certificate.}
            - {name: key, type: secret, optional: true, description: The private key of that certificate.}
  publishes: {protocol: kafka, topic: topic, key: key, format: format, broker: broker, registry: registry}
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
  optimiser: {deterministic: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser: {deterministic: true}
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
    - name: also
      description: Further results, each of one field and under a name of its own.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The name of the result.}
        - {name: field, type: field, description: The field to aggregate.}
        - name: function
          description: What to compute. Here `min` and `max` also take timestamps.
          oneOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
        - {name: percentile, type: float, min: 0, max: 100, optional: true, description: The step's unless stated.}
  rules:
    - {forEach: also, when: {also.function: [min, max]}, field: also.field, types: [integer, float, timestamp]}
    - forEach: also
      when: {also.function: [sum, avg, median, stddev, percentile, timeAvg, delta, rate]}
      field: also.field
      types: [integer, float]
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
        - name: "{also.name}"
          forEach: [also]
          like: also.field
          cases:
            - {when: {also.function: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {also.function: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {also.function: [sum]}, keeps: [type, unit, optional]}
            - {when: {also.function: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {also.function: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {also.function: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {also.function: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  optimiser: {deterministic: true}
  groundings: {protocols: [kafka], formats: [any]}
  runtimes:
    - name: flink
      image: penstock-flink
      contractVersion: 2
      groundings: {formats: [native]}
      pod: {volume: 1Gi, tmp: true, gracePeriod: 2m, resources: {requests: {memory: 512Mi}, limits: {memory: 1536Mi}}}
      rules: [{atMostOne: [functions, also], help: "on Flink, list all results under `fields` and `functions`"}]
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: notification}
spec:
  title: Notification
  description: >-
    Puts a message for each event in the console's inbox, exactly once. Title and text are plain text, whose values
    show their units. The inbox holds the step's newest messages.
  category: sink
  role: sink
  image: penstock-standard
  contract: native
  delivery: exactlyOnce
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that the title names, unless it is stated; the stream's key unless stated.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - name: title
      description: The first line, of at most 150 characters; unless stated, the step's name and the key.
      type: template
      placeholders: readable
      optional: true
      keepsState: true
    - name: text
      description: The message, of at most 3,000 characters; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
      keepsState: true
    - {name: severity, oneOf: [info, warning, critical], default: warning, keepsState: true, description: How urgent it is.}
    - name: keep
      description: How many messages it holds. Beyond that, the oldest make way.
      type: integer
      min: 1
      max: 5000
      default: 1000
      keepsState: true
  state: {anyFields: true}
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
  optimiser:
    deterministic: true
    independent: events
    reduces: true
    selects: {field: field, operator: operator, value: value}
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
    - name: pauseIf
      description: An event that meets this ends a run, whatever its value.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
    - name: noticeIf
      description: An event that meets this is no reading, and counts only for `pauseIf`. Contexts use it.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
  rules:
    - {atLeastOne: [min, max]}
    - {ordered: [min, max]}
  state: {groupBy: groupBy, alarms: true}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: "Once for each run that lasts so long: its latest event."}
  optimiser: {deterministic: true, reduces: true}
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
  amountsTo: {changesOf: field, deadband: deadband, unless: [heartbeat]}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: Each group's first event and each change.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: pattern}
spec:
  title: Pattern
  description: >-
    Finds sequences, combinations, repetitions and absences among the events of any number of inputs, and emits an
    event for each match.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in, many: true, separate: true, description: The steps whose events the pattern names.}
  parameters:
    - name: match
      type: pattern
      description: "What to look for: events in a `sequence`, `allOf` or `anyOf`, with `not`, `where`, `is` and `times`."
    - {name: within, type: duration, positive: true, description: How far apart the events of a match may be.}
    - name: key
      type: key
      optional: true
      keepsState: true
      description: The fields in which a match's events must agree; the streams' key unless stated.
    - name: select
      oneOf: [first, last, each]
      default: first
      keepsState: true
      description: Which of the matches that are complete at one moment to report.
    - name: consume
      oneOf: [once, again]
      default: once
      keepsState: true
      description: Whether the events of a reported match are used up, or may be in later matches.
    - name: having
      type: expression
      input: match
      gives: boolean
      optional: true
      keepsState: true
      description: A condition on the match as a whole.
    - {name: eventType, type: term, optional: true, keepsState: true, description: The class of the events that it emits.}
    - name: fields
      description: What to emit in place of the matched events. Each is worked out from the match.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, unique: true, description: The name of the field.}
        - name: type
          oneOf: [boolean, integer, float, string, timestamp]
          optional: true
          description: The type that the result must have.
        - {name: unit, type: unit, optional: true, description: The unit to which the result is converted.}
        - {name: means, type: term, optional: true, description: What the field means.}
        - name: expression
          type: expression
          input: match
          gives: "{fields.type}"
          unit: "{fields.unit}"
          description: Its value.
    - name: causes
      type: boolean
      default: false
      keepsState: true
      description: Whether to add `causes`, which names the events of the match.
    - name: maxHeld
      type: integer
      min: 1
      max: 100000
      default: 10000
      keepsState: true
      description: The most events that wait in partial matches, for each key. Past it, the oldest is a dead letter.
  state: {groupBy: key, version: 1, alarms: true}
  outputs:
    - name: out
      description: One event for each match that is reported.
      strategy: custom
      eventType: "{eventType}"
      key: [key]
      fields:
        - {copy: key}
        - {name: matchStart, type: timestamp, description: The time of the match's first event.}
        - {name: matchEnd, type: timestamp, description: When the match was complete.}
        - {fieldsOf: match, unlessGiven: fields}
        - {forEach: [fields], name: "{fields.name}", like: fields.expression, means: "{fields.means}"}
        - name: causes
          when: {causes: [true]}
          type: list
          description: The events of the match, in their order.
          items:
            type: object
            fields:
              - {name: part, type: string}
              - {name: source, type: string}
              - {name: time, type: timestamp}
              - {name: id, type: string}
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events, reduces: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser: {deterministic: true, independent: events}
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
  amountsTo: {sampling: every}
  state: {groupBy: groupBy}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The sample.}
    - {name: rejected, strategy: keep, emits: atMostOne, description: The other events.}
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, reduces: true}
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
    - name: also
      description: Further results, each of one field and under a name of its own.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The name of the result.}
        - {name: field, type: field, description: The field to aggregate.}
        - name: function
          description: What to compute. Here `min` and `max` also take timestamps.
          oneOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
        - {name: percentile, type: float, min: 0, max: 100, optional: true, description: The step's unless stated.}
  rules:
    - {forEach: also, when: {also.function: [min, max]}, field: also.field, types: [integer, float, timestamp]}
    - forEach: also
      when: {also.function: [sum, avg, median, stddev, percentile, timeAvg, delta, rate]}
      field: also.field
      types: [integer, float]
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
        - name: "{also.name}"
          forEach: [also]
          like: also.field
          cases:
            - {when: {also.function: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {also.function: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {also.function: [sum]}, keeps: [type, unit, optional]}
            - {when: {also.function: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {also.function: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {also.function: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {also.function: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  optimiser: {deterministic: true, reduces: true}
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
    - name: pauseIf
      description: A member is not watched while its latest event meets this, as when it says that it shuts down.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
    - name: noticeIf
      description: An event that meets this is no reading, and counts only for `pauseIf`. Contexts use it.
      type: expression
      gives: boolean
      optional: true
      keepsState: true
  state: {groupBy: groupBy, alarms: true}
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
  optimiser: {deterministic: true, reduces: true}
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
metadata: {name: sparql-agent}
spec:
  title: SPARQL agent
  description: >-
    Filters events, matches a pattern over a window of them, and derives new ones, all in SPARQL. Its queries see the
    events as RDF, together with the namespace's knowledge.
  category: detect
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - {name: in, many: true, separate: true}
  parameters:
    - name: filter
      description: A graph pattern, `ASK` or `SELECT` that each event must meet on its own.
      type: graphPattern
      optional: true
      keepsState: true
    - name: matcher
      description: A graph pattern, `ASK` or `SELECT` over the window. Each solution is a match.
      type: graphPattern
      optional: true
      keepsState: true
    - name: window
      description: "The events that the matcher sees: a duration, or `10 events`."
      type: window
      positive: true
      max: 10000 events
      optional: true
    - {name: key, type: key, description: "The fields that pick a window; the streams' key unless stated."}
    - name: fire
      description: Whether a match fires when it comes to hold, also when one of its aggregates changes, or at every event.
      oneOf: [once, onChange, always]
      default: once
      keepsState: true
    - name: deriver
      description: A `CONSTRUCT`, which is run for each match with that match's variables bound.
      type: construct
      optional: true
      keepsState: true
    - name: outputs
      description: The events that it emits. Unless stated, it passes on the event that matched.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, default: out, unique: true, description: The name of its port.}
        - {name: eventType, type: term, optional: true, description: The class of its events.}
        - {name: fields, type: newField, many: true, description: "Its fields, written as in a stream."}
    - name: maxWork
      description: The steps of work that one event may take, before it is a dead letter.
      type: integer
      default: 250000
      min: 1
      max: 2000000
      keepsState: true
    - {name: background, type: background, keepsState: true, description: What its queries can touch of the knowledge.}
  rules:
    - {atLeastOne: [filter, matcher, deriver]}
    - {ifGiven: matcher, atLeastOne: [window], help: "say how far back the matcher looks, such as `window: 10m`"}
    - {ifGiven: window, atLeastOne: [matcher], help: only a matcher looks at a window}
    - {ifGiven: deriver, atLeastOne: [outputs], help: "declare what it constructs, as `outputs: [{eventType: CLASS, fields: […]}]`"}
  state: {groupBy: key}
  outputs:
    - name: out
      description: Each event that passes the filter, and with which a match fires.
      unlessGiven: outputs
      strategy: keep
      input: in
      emits: atMostOne
    - name: "{outputs.name}"
      description: The key's fields, then those that the output declares.
      forEach: outputs
      strategy: custom
      eventType: "{outputs.eventType}"
      key: [key]
      fields:
        - {copy: key}
        - {fieldsOf: outputs.fields, forEach: [outputs.fields]}
  optimiser: {deterministic: true}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser:
    deterministic: true
    independent: events
    reduces: true
    selects: {field: field, operator: operator, value: value}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, reduces: true}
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
  optimiser: {deterministic: true, independent: events}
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
  optimiser: {deterministic: true, independent: events}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: validate}
spec:
  title: Validate
  description: >-
    Holds each event against the constraints in the knowledge: the restrictions on its classes, the ranges of its
    properties, and classes that exclude each other. An invalid event comes out with its violations in words.
  category: filter
  role: processor
  image: penstock-standard
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, optional: true, description: The only fields whose values count; all unless stated.}
  parameters:
    - name: class
      type: constraints
      over: fields
      optional: true
      description: The class that every event must be fit for; the input's event type unless stated.
    - {name: as, type: string, default: violations, description: The name of the field that holds the violations.}
  outputs:
    - {name: out, strategy: keep, emits: atMostOne, description: The valid events.}
    - name: invalid
      description: The others, each with a sentence for every constraint that it violates.
      strategy: append
      emits: atMostOne
      fields: [{name: "{as}", like: class}]
  groundings: {protocols: [kafka], formats: [any]}
  optimiser: {deterministic: true}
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
    - name: also
      description: Further results, each of one field and under a name of its own.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The name of the result.}
        - {name: field, type: field, description: The field to aggregate.}
        - name: function
          description: What to compute. Here `min` and `max` also take timestamps.
          oneOf: [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile, timeAvg, delta, rate]
        - {name: percentile, type: float, min: 0, max: 100, optional: true, description: The step's unless stated.}
  rules:
    - {ordered: [every, window], anyOrder: true, maxRatio: 100000, help: "leave `every` out for windows that do not overlap"}
    - {forEach: also, when: {also.function: [min, max]}, field: also.field, types: [integer, float, timestamp]}
    - forEach: also
      when: {also.function: [sum, avg, median, stddev, percentile, timeAvg, delta, rate]}
      field: also.field
      types: [integer, float]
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
        - name: "{also.name}"
          forEach: [also]
          like: also.field
          optionalWhen: {emptyWindows: [true]}
          cases:
            - {when: {also.function: [count, countDistinct]}, keeps: [], type: integer, optional: false}
            - {when: {also.function: [min, max, first, last]}, keeps: [type, meaning, unit, quality, range, optional]}
            - {when: {also.function: [sum]}, keeps: [type, unit, optional]}
            - {when: {also.function: [avg, median, percentile, timeAvg]}, keeps: [meaning, unit, optional], type: float}
            - {when: {also.function: [stddev]}, keeps: [unit, optional], type: float, difference: true}
            - {when: {also.function: [delta]}, keeps: [type, unit, optional], difference: true}
            - {when: {also.function: [rate]}, keeps: [unit], type: float, per: s, optional: true}
  optimiser: {deterministic: true, reduces: true}
  groundings: {protocols: [kafka], formats: [any]}
  runtimes:
    - name: flink
      image: penstock-flink
      contractVersion: 2
      groundings: {formats: [native]}
      pod: {volume: 1Gi, tmp: true, gracePeriod: 2m, resources: {requests: {memory: 512Mi}, limits: {memory: 1536Mi}}}
      rules: [{atMostOne: [functions, also], help: "on Flink, list all results under `fields` and `functions`"}]
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: alertmanager}
spec:
  title: Alertmanager
  description: >-
    Fires an alert for each event, at least once. Events with the same labels renew one alert, which ends `resolveAfter`
    after the last of them, or at an event that meets `resolveWhen`. While Alertmanager cannot be reached, the step
    waits. An alert that it refuses, an event older than `maxAge` and one that the `rateLimit` holds back are dead
    letters; an event that resolves is never held back. Alertmanager forgets its alerts when it restarts, and has them
    again with their next events.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that become labels, so that each member has its own alert; unless stated, the stream's key.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: url, type: string, schemes: [http, https], optional: true, description: "Alertmanager's URL, without `/api/v2`."}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - {name: alertname, type: string, optional: true, description: The alert's name; the step's unless stated.}
    - name: labels
      description: "More labels, beside `alertname`, `namespace`, `pipeline` and the key."
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: Its name.}
        - {name: value, type: template, description: Its value. Each other value is another alert.}
    - name: title
      description: The annotation `summary`, of at most 150 characters; unless stated, the pipeline's name and the key.
      type: template
      placeholders: readable
      optional: true
    - name: text
      description: The annotation `description`; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
    - name: annotations
      description: More annotations.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: Its name.}
        - {name: value, type: template, placeholders: readable, description: Its text.}
    - name: resolveAfter
      description: How long an alert fires after its last event was sent.
      type: duration
      positive: true
      default: 15m
    - {name: resolveWhen, type: expression, gives: boolean, optional: true, description: Such an event ends its alert.}
    - {name: username, type: string, optional: true, description: The user's name for basic authentication.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: token, type: secret, optional: true, description: A bearer token.}
    - name: headers
      description: More headers for each request.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The header's name.}
        - {name: value, type: string, optional: true, description: Its value.}
        - {name: valueFrom, type: secret, optional: true, description: "Its value, if that is a secret."}
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, description: How long a request may take.}
    - name: maxAge
      description: An event that happened longer ago than this is not sent.
      type: duration
      positive: true
      default: 1h
    - name: rateLimit
      description: How many messages may be sent in any period. Each pod counts for itself.
      type: record
      optional: true
      members:
        - {name: each, type: integer, min: 1, max: 100000, default: 10, description: For each member of the key.}
        - {name: total, type: integer, min: 1, max: 100000, default: 100, description: For all members together.}
        - {name: per, type: duration, positive: true, default: 10m, description: The period.}
  rules:
    - {atLeastOne: [url, urlFrom], atMostOne: [url, urlFrom]}
    - {text: alertname, hasForm: ".+", help: give the alert a name}
    - {forEach: labels, text: labels.name, hasForm: "[A-Za-z][[:word:]]*", help: "use letters, digits and `_`"}
    - {forEach: annotations, text: annotations.name, hasForm: "[A-Za-z][[:word:]]*", help: "use letters, digits and `_`"}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: elasticsearch}
spec:
  title: Elasticsearch and OpenSearch
  description: >-
    Stores each event as a document, with the event's id as `_id` and its time as `@timestamp`. Delivery is at least
    once, and an index ignores the repeat of a document that it has. It creates the index, and maps the fields that are
    missing. Of a bulk request, only the documents that the server put off are sent again, after any wait that it asks
    for. A document that does not fit the mapping, or is too large by itself, is a dead letter.
    While the index has a field in another unit, the step waits and says why.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: url, type: string, schemes: [http, https], description: "The server, such as `https://search:9200`."}
    - {name: index, type: string, description: "An index, an alias or a data stream."}
    - {name: username, type: string, optional: true, description: The user to log in as.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: apiKey, type: secret, optional: true, description: "An API key, in its encoded form."}
    - {name: token, type: secret, optional: true, description: A bearer token.}
    - name: tls
      description: The certificates for an `https` URL.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 30s, min: 100ms, max: 50s, description: How long a request may take.}
  rules:
    - {atMostOne: [username, apiKey, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - text: index
      hasForm: '[a-z0-9][a-z0-9._+-]{0,254}'
      help: use small letters, digits, `.`, `_`, `+` and `-`, and start with a letter or a digit
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: email}
spec:
  title: E-mail
  description: >-
    Sends a plain-text e-mail for each event, at least once. A repeated one has the same `Message-ID`. The connection is
    encrypted unless `plaintext` is set. While the server cannot be reached, answers 4xx, or refuses the login, the
    sender or every recipient, the step waits. A 5xx for the message or for some recipients makes a dead letter; the
    other recipients still get the e-mail. An event older than `maxAge` and one that the `rateLimit` holds back are dead
    letters too.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that tell members apart, for the rate limit; unless stated, the stream's key.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - name: url
      description: "The server: `smtp://HOST` for STARTTLS on port 587, or `smtps://HOST` for TLS on 465; or with `:PORT`."
      type: string
      schemes: [smtp, smtps]
    - {name: from, type: string, description: "The sender, as `ADDRESS` or `NAME <ADDRESS>`."}
    - {name: to, type: string, many: true, description: "The recipients, each written like the sender."}
    - name: subject
      description: The subject, of at most 150 characters; unless stated, the pipeline's name and the key.
      type: template
      placeholders: readable
      optional: true
    - name: text
      description: The message; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
    - {name: username, type: string, optional: true, description: The name to log in with.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - name: plaintext
      description: "With `smtp://`: encrypt nothing, not even the password. The port is then 25 unless stated."
      type: boolean
      default: false
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - name: timeout
      description: How long the server may take over each reply.
      type: duration
      positive: true
      max: 30s
      default: 20s
    - name: maxAge
      description: An event that happened longer ago than this is not sent.
      type: duration
      positive: true
      default: 1h
    - name: rateLimit
      description: How many messages may be sent in any period. Each pod counts for itself.
      type: record
      default: {}
      members:
        - {name: each, type: integer, min: 1, max: 100000, default: 10, description: For each member of the key.}
        - {name: total, type: integer, min: 1, max: 100000, default: 100, description: For all members together.}
        - {name: per, type: duration, positive: true, default: 10m, description: The period.}
  rules:
    - {ifGiven: username, atLeastOne: [password]}
    - {ifGiven: password, atLeastOne: [username]}
    - {text: url, hasForm: "[^@]*", help: give the user's name as `username`}
    - text: from
      hasForm: '([^<>[:cntrl:]]*<[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*>)|[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*'
      help: write `shift@plant.example` or `Night shift <shift@plant.example>`
    - text: to
      hasForm: '([^<>[:cntrl:]]*<[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*>)|[[:word:]%+=''-]+(\.[[:word:]%+=''-]+)*@[[:alnum:]-]+(\.[[:alnum:]-]+)*'
      help: write `shift@plant.example` or `Night shift <shift@plant.example>`, and several as a list
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: file-replay}
spec:
  title: File replay
  description: >-
    Feeds a stream with the rows of a CSV or JSON file, which is read as `penstock run` reads it, also through gzip. Each
    row comes exactly once, across restarts too. A file that has grown is read on; one whose replayed rows have changed
    starts again. A row that cannot be cut into cells is a dead letter of the adapter, and one whose values do not fit
    is one of each pipeline that uses them. `Healthy` says why if the file is missing or cannot be read. A file from a
    URL is fetched once for each start of the pod, and may have 16 MiB before it is unpacked.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - {name: configMap, type: configMap, optional: true, description: The ConfigMap that holds the file.}
    - {name: claim, type: volumeClaim, optional: true, description: The PersistentVolumeClaim that holds the file.}
    - {name: file, type: string, optional: true, description: "The file's key in the ConfigMap, or its path on the volume."}
    - {name: url, type: string, schemes: [http, https], optional: true, description: Where to fetch the file instead.}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - name: speed
      description: >-
        Goes by the rows' times, this many times as fast; 1 is real time. A stream without a time field goes by its
        `frequency`, or 1 Hz. Unless stated, as fast as possible.
      type: float
      min: 0.001
      optional: true
      keepsState: true
    - {name: loop, type: boolean, default: false, keepsState: true, description: Starts again at the end of the file.}
    - name: shiftToNow
      description: Puts the moment at which a row is replayed into the stream's time field.
      type: boolean
      default: false
      keepsState: true
    - {name: fileFormat, oneOf: [csv, jsonl, json], optional: true, description: "The file's format, if its name does not tell it."}
    - {name: separator, type: string, optional: true, description: "What stands between a table's cells: one character, or `tab`."}
    - {name: decimal, oneOf: [point, comma], optional: true, description: The decimal sign of a table's numbers.}
    - name: encoding
      description: The encoding of a file without a byte-order mark.
      oneOf: [utf-8, utf-16le, utf-16be, windows-874, windows-1250, windows-1251, windows-1252, windows-1253, windows-1254,
        windows-1255, windows-1256, windows-1257, windows-1258, iso-8859-2, iso-8859-5, iso-8859-7, iso-8859-15, koi8-r,
        shift_jis, euc-jp, euc-kr, gbk, gb18030, big5]
      optional: true
    - {name: noHeader, type: boolean, default: false, description: Takes no row of a table for its header.}
    - {name: username, type: string, optional: true, keepsState: true, description: The user's name for basic authentication.}
    - {name: password, type: secret, optional: true, keepsState: true, description: That user's password.}
    - {name: token, type: secret, optional: true, keepsState: true, description: A bearer token.}
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      keepsState: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
  rules:
    - {atLeastOne: [configMap, claim, url, urlFrom], atMostOne: [configMap, claim, url, urlFrom]}
    - {ifGiven: configMap, atLeastOne: [file]}
    - {ifGiven: claim, atLeastOne: [file]}
    - {ifGiven: file, atMostOne: [file, url, urlFrom]}
    - text: file
      hasForm: '\.?[^/.][^/]*(/\.?[^/.][^/]*)*'
      help: write a path inside the volume, such as `exports/pump.csv`
    - {text: separator, hasForm: '[^"\r\n]|tab', help: "give one character, or `tab`"}
    - {when: {loop: [true]}, atLeastOne: [speed], help: a loop at full speed would fill Kafka}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  state: {}
  outputs:
    - {name: out, strategy: custom, description: Events with the fields of the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [json]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: files}
spec:
  title: Files
  description: >-
    Writes events to Parquet, CSV or JSON-lines files, on S3 or a volume, as `FOLDER/penstock_date=DAY/ID.FORMAT`. Each
    row gains `penstock_time` and `penstock_id`. A file appears whole and never changes, and the input's position moves
    only once it is stored. Delivery is at least once: a retry finds the files of an earlier attempt and goes on behind
    them, so events repeat only if that is itself interrupted. It refuses no event; while the store is down or full, the
    step waits and says why.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: folder, type: string, description: "Where the files go in the bucket or on the volume, such as `plant/pumps`."}
    - {name: format, oneOf: [parquet, csv, jsonl], default: parquet, description: How the files are written.}
    - {name: every, type: duration, default: 5m, min: 1s, max: 1d, description: How long an event may wait for its file.}
    - {name: maxSize, type: float, unit: MiBy, default: 32, min: 0.01, max: 256, description: "Files are written sooner once a task holds this much. They are smaller, since it is measured in memory."}
    - {name: claim, type: volumeClaim, optional: true, description: A PersistentVolumeClaim to write to.}
    - {name: bucket, type: string, optional: true, description: "Or a bucket, which must exist."}
    - {name: url, type: string, schemes: [http, https], optional: true, description: "The S3 endpoint, without the bucket, such as `https://s3.eu-west-1.amazonaws.com`."}
    - {name: region, type: string, default: us-east-1, description: The bucket's region.}
    - {name: addressing, oneOf: [path, virtualHost], default: path, description: Whether the bucket goes into the URL's path or before its host.}
    - {name: accessKey, type: secret, optional: true, description: The id of the access key.}
    - {name: secretKey, type: secret, optional: true, description: Its secret.}
    - {name: token, type: secret, optional: true, description: The session token of a temporary key.}
    - name: tls
      description: The certificates for an `https` URL.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 30s, min: 100ms, max: 50s, description: How long a request may take.}
  rules:
    - {atLeastOne: [claim, bucket]}
    - {atMostOne: [claim, bucket]}
    - {atMostOne: [claim, url]}
    - {ifGiven: bucket, atLeastOne: [url]}
    - {ifGiven: accessKey, atLeastOne: [secretKey]}
    - {ifGiven: secretKey, atLeastOne: [accessKey]}
    - {ifGiven: token, atLeastOne: [accessKey]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - {text: bucket, hasForm: '[a-z0-9][a-z0-9._-]{1,254}', help: "use small letters, digits, `.`, `_` and `-`"}
    - when: {addressing: [virtualHost]}
      text: url
      hasForm: 'https?://[^/\[]*[a-zA-Z][a-zA-Z0-9-]*\.?(:\d+)?(/.*)?'
      help: give the host by its name, or leave `addressing` out
    - text: folder
      hasForm: '\w[\w .=-]*(/\w[\w .=-]*)*/?'
      help: write names with `/` between them, each of letters, digits, `_`, `-`, `=`, spaces and dots, and starting with a letter or a digit
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: http-enrich}
spec:
  title: HTTP lookup
  description: >-
    Adds values from the JSON that an HTTP service gives for a GET of each event's URL. It asks about one event at a
    time, and remembers answers, also that a thing is unknown. While the service cannot be reached, is too slow, is busy
    or turns the login down, the step waits, and no event is lost. Any other 4xx, a 500 or no JSON ten times in a row,
    and a value of the wrong type make a dead letter. An event that is read again after a failure gets the answer of
    that moment.
  category: enrich
  role: processor
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - name: url
      description: "Such as `https://HOST/pumps/{pump}`. Values are percent-encoded, and cannot be part of the server's name."
      type: template
      placeholders: url
    - name: add
      description: The fields to add.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - name: path
          description: "Where the reply has it, such as `limits.0.max`, or `.` for the whole reply; `name` unless stated."
          type: string
          optional: true
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: The field's type.}
        - {name: unit, type: unit, optional: true, description: The unit in which the service gives it.}
        - {name: means, type: term, optional: true, description: What it means.}
        - {name: optional, type: boolean, default: false, description: "If the reply lacks it, it is null."}
    - {name: cacheFor, type: duration, default: 5m, description: "How long an answer is used again; `0s` for not at all."}
    - name: cacheSize
      description: How many answers each task remembers.
      type: integer
      min: 1
      max: 1000000
      default: 10000
    - {name: username, type: string, optional: true, description: The user's name for basic authentication.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: token, type: secret, optional: true, description: A bearer token.}
    - name: headers
      description: More headers for each request.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The header's name.}
        - {name: value, type: string, optional: true, description: Its value.}
        - {name: valueFrom, type: secret, optional: true, description: "Its value, if that is a secret."}
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, description: How long a request may take.}
  rules:
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  outputs:
    - name: out
      description: Each event about a known thing, with the added fields.
      strategy: append
      emits: atMostOne
      fields:
        - forEach: [add]
          name: "{add.name}"
          type: "{add.type}"
          unit: "{add.unit}"
          means: "{add.means}"
          optionalWhen: {add.optional: [true]}
    - name: rejected
      description: >-
        The events for which the service answers 404, 410 or 204, or lacks a value that is not optional; and those with a
        null or an empty text for the URL.
      strategy: keep
      emits: atMostOne
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: http-poll}
spec:
  title: HTTP polling
  description: >-
    Feeds a stream with the replies to a GET, made at its start and then at an interval. Each reply with a 2xx status and
    a body is one message; one over 990,000 bytes is a dead letter. After any other reply but 304, or none, `Healthy`
    says why, and it tries again after 1, 2, 4 seconds and so on, up to the interval or 9 minutes, but never before a
    `Retry-After`. Redirects and further pages are not followed. What the server held only between two polls is not seen.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - {name: url, type: string, schemes: [http, https], optional: true, description: What to fetch.}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - {name: interval, type: duration, min: 100ms, max: 7d, default: 1m, keepsState: true, description: The time from one request to the next.}
    - name: onlyChanges
      description: >-
        Passes over a reply that equals the one before, also across restarts. The server is spared sending it, if it
        gives an `ETag` or `Last-Modified`.
      type: boolean
      default: false
    - name: headers
      description: More headers for each request.
      type: record
      many: true
      optional: true
      keepsState: true
      members:
        - {name: name, type: string, unique: true, description: The header's name.}
        - {name: value, type: string, optional: true, description: Its value.}
        - {name: valueFrom, type: secret, optional: true, description: "Its value, if that is a secret."}
    - {name: username, type: string, optional: true, keepsState: true, description: The user's name for basic authentication.}
    - {name: password, type: secret, optional: true, keepsState: true, description: That user's password.}
    - {name: token, type: secret, optional: true, keepsState: true, description: A bearer token.}
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      keepsState: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, keepsState: true, description: How long a request may take.}
  rules:
    - {atLeastOne: [url, urlFrom], atMostOne: [url, urlFrom]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  state: {}
  outputs:
    - {name: out, strategy: custom, description: Messages for the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: http-push}
spec:
  title: HTTP push
  description: >-
    Feeds a stream with the bodies that devices POST or PUT to its Service, on port 8090. It answers 200 only once
    Kafka has the message. After 429, 503 or no answer the sender must try again, and the message may then come twice.
    A wrong token gets 401, and a body over 900,000 bytes 413. Bodies are not decoded before the answer: one that does
    not fit the stream is a dead letter of each pipeline. The stream's `message` can take fields from the path's levels
    and from headers; credentials, cookies and the query are not kept.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  listens: {port: 8090}
  parameters:
    - {name: token, type: secret, description: "What senders must give, as `Authorization: Bearer TOKEN`."}
    - name: tls
      description: With these it speaks HTTPS. Each is in PEM.
      type: record
      optional: true
      members:
        - {name: certificate, type: secret, description: The server's certificate.}
        - {name: key, type: secret, description: The private key of that certificate.}
        - {name: ca, type: secret, optional: true, description: Senders must also show a certificate from this authority.}
  outputs:
    - {name: out, strategy: custom, description: Messages for the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: influxdb}
spec:
  title: InfluxDB
  description: >-
    Writes each event as a point in line protocol, at its time in nanoseconds, with its id in the field `penstock_id`.
    Delivery is at least once, and a repeat changes nothing. InfluxDB merges points that have the same tags and time, so
    the tags must tell such events apart. A point that the server drops, such as one with a conflicting type or beyond
    the retention, is a dead letter, and the others go in.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - {name: tags, type: scalar, many: true, optional: true, defaultsToKey: true, description: The fields that become tags; the stream's key unless stated.}
  parameters:
    - {name: url, type: string, schemes: [http, https], description: "The server, such as `http://influxdb:8086`."}
    - {name: measurement, type: string, description: The name of the points' measurement.}
    - {name: database, type: string, optional: true, description: "For InfluxDB 1: the database, which must exist."}
    - {name: retentionPolicy, type: string, optional: true, description: Its retention policy; the default one unless stated.}
    - {name: bucket, type: string, optional: true, description: "For InfluxDB 2 and later: the bucket, which must exist."}
    - {name: org, type: string, optional: true, description: The organisation that owns it.}
    - {name: username, type: string, optional: true, description: The user to log in as.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: token, type: secret, optional: true, description: An API token.}
    - name: tls
      description: The certificates for an `https` URL.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 10s, min: 100ms, max: 50s, description: How long a request may take.}
  rules:
    - {atLeastOne: [database, bucket]}
    - {atMostOne: [database, bucket]}
    - {ifGiven: bucket, atLeastOne: [org]}
    - {ifGiven: org, atLeastOne: [bucket]}
    - {ifGiven: retentionPolicy, atLeastOne: [database]}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - text: measurement
      hasForm: '[^_#\\"=\x00-\x1f][^\\"=\x00-\x1f]*'
      help: leave out backslashes, quotes, `=` and line breaks, and start with neither `_` nor `#`
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: jms-publisher}
spec:
  title: JMS publisher
  description: >-
    Sends each event to a JMS queue or topic over AMQP 1.0, at least once, as a persistent message with the id of its
    event in the property `penstock-id`. A text format makes a TextMessage, and any other a BytesMessage. A message that
    the broker refuses for good, or at which it hangs up ten times in a row, is a dead letter. The AMQP connector of
    ActiveMQ Classic needs `transport.transformer=jms`, or JMS consumers get the raw bytes of AMQP.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `jms`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "`queue://NAME` or `topic://NAME`. A bare name is a queue."}
    - name: registry
      description: For `avro`, the schema registry in which the events' schema is registered, as `TOPIC-value`.
      type: record
      optional: true
      members:
        - {name: url, type: string, description: Where its API is.}
        - {name: username, type: string, optional: true, description: The user's name.}
        - {name: password, type: secret, optional: true, description: The password.}
        - {name: token, type: secret, optional: true, description: A bearer token.}
        - name: tls
          description: The certificates for an `https` URL.
          type: record
          optional: true
          members:
            - {name: ca, type: secret, optional: true, description: The authority; the public ones unless stated.}
            - {name: certificate, type: secret, optional: true, description: The client's certificate.}
            - {name: key, type: secret, optional: true, description: The private key of that certificate.}
  publishes: {protocol: jms, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: modbus}
spec:
  title: Modbus TCP
  description: >-
    Feeds a stream by polling a Modbus TCP device, with one event for each poll, dated when it began. It only reads.
    Addresses that touch are fetched together, up to 125 registers or 2,000 bits. A value that the device refuses is
    null, and `Healthy` names it with the exception, while the others go on. NaN is null too. Modbus keeps no history,
    so there are no events for the time in which the device, Kafka or the pod is down; no event comes twice.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - {name: host, type: string, description: The name or IP address of the device or its gateway.}
    - {name: port, type: integer, min: 1, max: 65535, default: 502, description: Its TCP port.}
    - {name: unitId, type: integer, min: 0, max: 255, default: 1, description: "The unit, also called the slave address."}
    - {name: interval, type: duration, min: 10ms, max: 1d, default: 1s, description: The time from one poll to the next.}
    - {name: timeout, type: duration, min: 10ms, max: 20s, default: 5s, description: How long one request may take.}
    - name: wordOrder
      description: Which word of a 32-bit or 64-bit value has the lower address. Manuals say ABCD for `highFirst`, and CDAB for `lowFirst`.
      oneOf: [highFirst, lowFirst]
      default: highFirst
    - name: registers
      description: Where each field's value is. Addresses count from 0, so a manual's 40001 is holding register 0.
      type: record
      many: true
      members:
        - {name: field, type: field, unique: true, description: A field of the stream.}
        - {name: holdingRegister, type: integer, min: 0, max: 65535, optional: true, description: Read with function 3.}
        - {name: inputRegister, type: integer, min: 0, max: 65535, optional: true, description: Read with function 4.}
        - {name: coil, type: integer, min: 0, max: 65535, optional: true, description: Read with function 1.}
        - {name: discreteInput, type: integer, min: 0, max: 65535, optional: true, description: Read with function 2.}
        - name: type
          description: The number that starts at the register.
          oneOf: [int16, uint16, int32, uint32, int64, uint64, float32, float64]
          optional: true
        - {name: bit, type: integer, min: 0, max: 15, optional: true, description: "In place of `type`: one bit of the register. 0 is the lowest."}
        - {name: scale, type: float, optional: true, description: The number is multiplied by this.}
        - {name: offset, type: float, optional: true, description: "Then this is added, which gives the value in the field's unit."}
        - {name: wordOrder, oneOf: [highFirst, lowFirst], optional: true, description: For this value alone.}
  rules:
    - {text: host, hasForm: '[A-Za-z0-9_.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*', help: "write only a name or an IP address, and give the port as `port`"}
    - {supplies: registers.field, help: "give each a register, or mark it `optional`"}
    - forEach: registers
      atLeastOne: [registers.holdingRegister, registers.inputRegister, registers.coil, registers.discreteInput]
      atMostOne: [registers.holdingRegister, registers.inputRegister, registers.coil, registers.discreteInput]
    - {forEach: registers, ifGiven: registers.holdingRegister, atLeastOne: [registers.type, registers.bit]}
    - {forEach: registers, ifGiven: registers.inputRegister, atLeastOne: [registers.type, registers.bit]}
    - {forEach: registers, atMostOne: [registers.coil, registers.type, registers.bit]}
    - {forEach: registers, ifGiven: registers.discreteInput, atMostOne: [registers.discreteInput, registers.type, registers.bit]}
    - {forEach: registers, ifGiven: registers.coil, field: registers.field, types: [boolean]}
    - {forEach: registers, ifGiven: registers.discreteInput, field: registers.field, types: [boolean]}
    - {forEach: registers, ifGiven: registers.bit, field: registers.field, types: [boolean]}
    - {forEach: registers, when: {registers.type: [int16, uint16, int32, uint32, int64, uint64]}, field: registers.field, types: [integer, float]}
    - {forEach: registers, when: {registers.type: [float32, float64]}, field: registers.field, types: [float]}
    - {forEach: registers, ifGiven: registers.scale, field: registers.field, types: [float]}
    - {forEach: registers, ifGiven: registers.offset, field: registers.field, types: [float]}
  applies: {projection: registers.field, sampling: interval}
  outputs:
    - {name: out, strategy: custom, description: Events with the fields of the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [json]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: mqtt-publisher}
spec:
  title: MQTT publisher
  description: >-
    Publishes each event to an MQTT topic, at least once with QoS 1. In MQTT 5 a message has the id of its event in the
    user property `penstock-id`, and one that the broker refuses for good (too large, not authorised) is a dead letter.
    In 3.1.1 that goes for one at which the broker hangs up ten times in a row; one that it drops silently is lost.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: levels
          description: >-
            Fields whose values are added to the topic, each as one level. What would split a level or be a wildcard is
            percent-encoded, and an event with an empty value is a dead letter.
          type: scalar
          many: true
          optional: true
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `mqtt`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "The topic, without wildcards."}
    - name: qos
      oneOf: [0, 1]
      default: 1
      description: With 1 the broker acknowledges each message. With 0 it is only known to have read it.
    - {name: retain, type: boolean, default: false, description: The broker keeps each topic's last message.}
    - name: registry
      description: For `avro`, the schema registry in which the events' schema is registered, as `TOPIC-value`.
      type: record
      optional: true
      members:
        - {name: url, type: string, description: Where its API is.}
        - {name: username, type: string, optional: true, description: The user's name.}
        - {name: password, type: secret, optional: true, description: The password.}
        - {name: token, type: secret, optional: true, description: A bearer token.}
        - name: tls
          description: The certificates for an `https` URL.
          type: record
          optional: true
          members:
            - {name: ca, type: secret, optional: true, description: The authority; the public ones unless stated.}
            - {name: certificate, type: secret, optional: true, description: The client's certificate.}
            - {name: key, type: secret, optional: true, description: The private key of that certificate.}
  publishes: {protocol: mqtt, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: nats-publisher}
spec:
  title: NATS publisher
  description: >-
    Publishes each event to a NATS subject, at least once, with its id in the headers `Nats-Msg-Id` and `penstock-id`.
    Where a JetStream stream covers the subject, it waits until that has stored the message, and the stream drops a
    repeat within its duplicate window. Elsewhere only those who listen at that moment get it. A message that is too
    large, or whose subject is forbidden, is a dead letter.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: levels
          description: >-
            Fields whose values are added to the subject, each as one level. What would split a level or be a wildcard is
            percent-encoded, and an event with an empty value is a dead letter.
          type: scalar
          many: true
          optional: true
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `nats`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "The subject, without wildcards."}
    - name: registry
      description: For `avro`, the schema registry in which the events' schema is registered, as `TOPIC-value`.
      type: record
      optional: true
      members:
        - {name: url, type: string, description: Where its API is.}
        - {name: username, type: string, optional: true, description: The user's name.}
        - {name: password, type: secret, optional: true, description: The password.}
        - {name: token, type: secret, optional: true, description: A bearer token.}
        - name: tls
          description: The certificates for an `https` URL.
          type: record
          optional: true
          members:
            - {name: ca, type: secret, optional: true, description: The authority; the public ones unless stated.}
            - {name: certificate, type: secret, optional: true, description: The client's certificate.}
            - {name: key, type: secret, optional: true, description: The private key of that certificate.}
  publishes: {protocol: nats, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: opc-ua}
spec:
  title: OPC UA
  description: >-
    Feeds a stream by subscribing to the nodes of an OPC UA server. Each change gives an event of the latest values,
    dated by its source timestamp. A value whose status is not good is null. One in another engineering unit than its
    field's is converted. A node that is missing, or whose type or unit does not fit, is null and named in `Healthy`,
    while the others go on. The server is asked to queue 1,000 changes of each node, which are fetched after a broken
    connection of up to a minute. After a longer one, or a restart of the server or the pod, the stream goes on from
    the current values, and its last event may come twice. `penstock infer opc.tcp://HOST:PORT` writes such a stream.
  category: source
  role: source
  image: penstock-connectors
  contract: native
  parameters:
    - name: url
      description: The server, as `opc.tcp://HOST:PORT/PATH`. It is used whatever address the server advertises.
      type: string
      schemes: [opc.tcp]
    - name: nodes
      description: The node of each field.
      type: record
      many: true
      members:
        - {name: field, type: field, unique: true, description: A field of the stream.}
        - name: node
          description: Its id, as `ns=2;s=Pump.Flow`, or `nsu=URI;s=Pump.Flow`, which outlasts a renumbering of the namespaces.
          type: string
        - name: deadband
          description: >-
            The server is asked to report only a value that is further than this from the last one it reported. If it
            refuses, or is found to miss a slow drift, every change is taken.
          type: float
          unitOf: nodes.field
          difference: true
          positive: true
          optional: true
    - name: samplingInterval
      description: How often the server looks for a change. `0s` is as often as it can.
      type: duration
      max: 1h
      default: 100ms
    - {name: username, type: string, optional: true, description: "The user to log in as; without one, anonymous."}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - name: certificate
      description: The client's own certificate, in PEM or DER, with a URI among its alternative names. Without one, messages are neither signed nor encrypted.
      type: secret
      optional: true
    - {name: privateKey, type: secret, optional: true, description: "That certificate's RSA key, in PEM."}
    - name: serverCertificate
      description: The certificate that the server must show, in PEM or DER. PEM may hold several, for a renewal.
      type: secret
      optional: true
    - name: security
      description: What the certificates are used for; `signAndEncrypt` unless stated.
      oneOf: [sign, signAndEncrypt]
      optional: true
  rules:
    - {text: url, hasForm: "[^/]*//[^/@]+(/.*)?", help: "write `opc.tcp://HOST:PORT`, and give a user as `username`"}
    - forEach: nodes
      text: nodes.node
      hasForm: "(ns=[0-9]{1,5};|nsu=[^;]+;)?(i=[0-9]{1,10}|s=.+|g=[0-9a-fA-F-]{36}|b=[0-9a-zA-Z+/=]+)"
      help: write a node's id, such as `ns=2;s=Pump.Flow`, `ns=3;i=1001` or `nsu=URI;s=Pump.Flow`
    - forEach: nodes
      field: nodes.field
      types: [boolean, integer, float, string, timestamp, list]
      help: give each field of an object a node of its own
    - {forEach: nodes, ifGiven: nodes.deadband, field: nodes.field, types: [integer, float]}
    - {supplies: nodes.field, help: "give each a node, or mark it `optional`"}
    - {ifGiven: password, atLeastOne: [username]}
    - {ifGiven: security, atLeastOne: [certificate]}
    - {ifGiven: certificate, atLeastOne: [privateKey]}
    - {ifGiven: privateKey, atLeastOne: [serverCertificate]}
    - {ifGiven: serverCertificate, atLeastOne: [certificate]}
  applies: {projection: nodes.field, deadband: nodes.deadband, sampling: samplingInterval, onChange: true}
  outputs:
    - {name: out, strategy: custom, description: Events with the fields of the stream that it feeds.}
  groundings: {protocols: [kafka], formats: [json]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: postgresql}
spec:
  title: PostgreSQL
  description: >-
    Inserts each event into a table, exactly once: the rows and the input's position are committed together. It creates
    the table and missing columns, with units and meanings as comments, and adds `penstock_id` and `penstock_time`. A
    row that breaks a constraint, or has a value that its column cannot hold, is a dead letter, and the others go in.
    While the server is down, or a column does not fit its field, the step waits and says why.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  delivery: exactlyOnce
  inputs:
    - {name: in}
  parameters:
    - {name: table, type: string, description: "`TABLE` or `SCHEMA.TABLE`, without quotes. Case matters."}
    - {name: url, type: string, schemes: [postgresql, postgres], optional: true, description: "The database, as `postgresql://HOST:PORT/DATABASE`."}
    - {name: urlFrom, type: secret, optional: true, description: "The same from a Secret, where it may hold the user and the password."}
    - {name: username, type: string, optional: true, description: The user to log in as.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - name: tls
      description: Connect over TLS, and verify the server. `sslmode=require` in the URL does the same.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 10s, min: 100ms, max: 50s, description: How long a transaction may take.}
  rules:
    - {atLeastOne: [url, urlFrom]}
    - {atMostOne: [url, urlFrom]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
    - {text: table, hasForm: '([^."\x00]+\.)?[^."]+', help: "write `TABLE` or `SCHEMA.TABLE`, without quotes"}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: prometheus}
spec:
  title: Prometheus gauges
  description: >-
    Serves the latest values as gauges, on port 9464 at `/metrics`, each named `PREFIX_FIELD_UNIT`. It is no archive:
    Prometheus sees only what is there when it scrapes, and a restarted pod shows a series again with its next event. An
    event that is older than the one shown changes nothing. One that would exceed `maxSeries` is a dead letter.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  listens: {port: 9464, metrics: true}
  inputs:
    - name: in
      fields:
        - {name: fields, many: true, optional: true, description: The numbers and booleans to show; all that are not labels unless stated.}
        - {name: labels, type: scalar, many: true, optional: true, defaultsToKey: true, description: The fields that become labels; the stream's key unless stated.}
  parameters:
    - {name: prefix, type: string, description: "The start of the gauges' names, such as `pump`."}
    - {name: expireAfter, type: duration, default: 5m, positive: true, description: How long a series is shown without a new event.}
    - {name: maxSeries, type: integer, default: 10000, min: 1, max: 1000000, description: The most series that a pod holds.}
  rules:
    - {field: fields, types: [integer, float, boolean]}
    - {text: prefix, hasForm: '[a-zA-Z][a-zA-Z0-9_]{0,63}', help: "use up to 64 letters, digits and `_`, and start with a letter"}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: slack}
spec:
  title: Slack
  description: >-
    Posts a message for each event to a Slack incoming webhook, at least once: Slack cannot tell a retry from a new
    message. Title and text are plain text, so no value can mention anybody or add markup, and the text is cut at 3,000
    characters. While Slack cannot be reached, is busy or does not know the URL, the step waits. A message that Slack
    refuses, an event older than `maxAge` and one that the `rateLimit` holds back are dead letters. It was tested
    against a stand-in, and not against Slack itself.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that tell members apart, for the rate limit; unless stated, the stream's key.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: urlFrom, type: secret, description: The webhook's URL.}
    - name: title
      description: The first line, of at most 150 characters; unless stated, the pipeline's name and the key.
      type: template
      placeholders: readable
      optional: true
    - name: text
      description: The message; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
    - name: maxAge
      description: An event that happened longer ago than this is not sent.
      type: duration
      positive: true
      default: 1h
    - name: rateLimit
      description: How many messages may be sent in any period. Each pod counts for itself.
      type: record
      default: {}
      members:
        - {name: each, type: integer, min: 1, max: 100000, default: 10, description: For each member of the key.}
        - {name: total, type: integer, min: 1, max: 100000, default: 100, description: For all members together.}
        - {name: per, type: duration, positive: true, default: 10m, description: The period.}
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, description: How long a request may take.}
  rules:
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: sql-enrich}
spec:
  title: SQL lookup
  description: >-
    Adds the columns of the row that a query on PostgreSQL finds for each event. The event's fields are bound as
    parameters, never written into the query, which runs in a read-only transaction. Answers are cached, also that there
    is no row. While the server is down or slower than `timeout`, the step waits and says why. An event is a dead letter
    if the server refuses one of its values, or the query finds several rows, or the row does not fit `add`.
  category: enrich
  role: processor
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - {name: fields, type: scalar, many: true, optional: true, defaultsToKey: true, description: "The fields that `$1`, `$2` and so on stand for; the stream's key unless stated."}
  parameters:
    - {name: query, type: string, description: "One SELECT, such as `SELECT site FROM pumps WHERE tag = $1`."}
    - name: add
      description: The fields to add.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The name of the new field.}
        - {name: column, type: string, optional: true, description: The query's column that holds it; the one of that name unless stated.}
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: The field's type.}
        - {name: unit, type: unit, optional: true, description: The unit in which the database has it.}
        - {name: means, type: term, optional: true, description: What it means.}
        - {name: optional, type: boolean, default: false, description: "It may be null. Otherwise a null sends the event to `rejected`."}
    - {name: cacheFor, type: duration, default: 5m, description: How long an answer is used again; `0s` asks for each event.}
    - {name: cacheSize, type: integer, default: 10000, min: 1, max: 1000000, description: The most answers that a task keeps.}
    - {name: url, type: string, schemes: [postgresql, postgres], optional: true, description: "The database, as `postgresql://HOST:PORT/DATABASE`."}
    - {name: urlFrom, type: secret, optional: true, description: "The same from a Secret, where it may hold the user and the password."}
    - {name: username, type: string, optional: true, description: The user to log in as.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - name: tls
      description: Connect over TLS, and verify the server. `sslmode=require` in the URL does the same.
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The authority that signed the server's certificate; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: "The step's own certificate, for mutual TLS."}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, default: 10s, min: 100ms, max: 50s, description: How long a query may take.}
  rules:
    - {atLeastOne: [url, urlFrom]}
    - {atMostOne: [url, urlFrom]}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  outputs:
    - name: out
      description: Each event for which there is a row, with its columns.
      strategy: append
      emits: atMostOne
      fields:
        - {forEach: [add], name: "{add.name}", type: "{add.type}", means: "{add.means}", unit: "{add.unit}", optionalWhen: {add.optional: [true]}}
    - {name: rejected, strategy: keep, emits: atMostOne, description: "The events for which there is no row, or that have a null in `fields`."}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: teams}
spec:
  title: Microsoft Teams
  description: >-
    Posts an Adaptive Card for each event to the webhook of a Teams workflow, at least once: Teams cannot tell a retry
    from a new message. Title and text are plain text, so no value can mention anybody or add markup, and the text is
    cut at 3,000 characters. While Teams cannot be reached, is busy or does not know the URL, the step waits. A message
    that Teams refuses, an event older than `maxAge` and one that the `rateLimit` holds back are dead letters. A
    workflow answers before it runs, so a failure inside it shows only in its own history. It was tested against a
    stand-in, and not against Teams itself.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that tell members apart, for the rate limit; unless stated, the stream's key.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: urlFrom, type: secret, description: The URL of the workflow's trigger.}
    - name: title
      description: The first line, of at most 150 characters; unless stated, the pipeline's name and the key.
      type: template
      placeholders: readable
      optional: true
    - name: text
      description: The message; unless stated, every field with its unit.
      type: template
      placeholders: readable
      optional: true
    - name: maxAge
      description: An event that happened longer ago than this is not sent.
      type: duration
      positive: true
      default: 1h
    - name: rateLimit
      description: How many messages may be sent in any period. Each pod counts for itself.
      type: record
      default: {}
      members:
        - {name: each, type: integer, min: 1, max: 100000, default: 10, description: For each member of the key.}
        - {name: total, type: integer, min: 1, max: 100000, default: 100, description: For all members together.}
        - {name: per, type: duration, positive: true, default: 10m, description: The period.}
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, description: How long a request may take.}
  rules:
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: webhook}
spec:
  title: Webhook
  description: >-
    Sends each event in an HTTP request of its own, at least once and in the order of its partition. A repeated request
    has the same `Idempotency-Key`. Any 2xx counts as delivered. While the server cannot be reached, turns the login or
    the URL down, or is busy, the step waits and honours `Retry-After`. Any other 4xx, a 500 ten times in a row, an
    event older than `maxAge` and one that the `rateLimit` holds back are dead letters. Redirects are not followed.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - name: in
      fields:
        - name: key
          description: The fields that tell members apart, for the rate limit; unless stated, the stream's key.
          many: true
          optional: true
          defaultsToKey: true
  parameters:
    - {name: url, type: string, schemes: [http, https], optional: true, description: Where the requests go.}
    - {name: urlFrom, type: secret, optional: true, description: "The URL, if it is a secret."}
    - {name: method, oneOf: [POST, PUT, PATCH], default: POST, description: The requests' method.}
    - name: format
      description: How the event is written in the body; `json` unless stated.
      oneOf: [json, xml, csv, avro, protobuf, thrift, thrift-compact, cbor, msgpack, jsonld, turtle]
      optional: true
    - name: text
      description: A plain text to send in place of the event.
      type: template
      placeholders: readable
      optional: true
    - {name: username, type: string, optional: true, description: The user's name for basic authentication.}
    - {name: password, type: secret, optional: true, description: That user's password.}
    - {name: token, type: secret, optional: true, description: A bearer token.}
    - name: headers
      description: More headers for each request.
      type: record
      many: true
      optional: true
      members:
        - {name: name, type: string, unique: true, description: The header's name.}
        - {name: value, type: string, optional: true, description: Its value.}
        - {name: valueFrom, type: secret, optional: true, description: "Its value, if that is a secret."}
    - name: signingKey
      description: Signs each request with HMAC-SHA256, in the headers of the Standard Webhooks specification.
      type: secret
      optional: true
    - name: tls
      description: "Certificates, each in PEM."
      type: record
      optional: true
      members:
        - {name: ca, type: secret, optional: true, description: The server's authority; the public ones unless stated.}
        - {name: certificate, type: secret, optional: true, description: The client's own certificate.}
        - {name: key, type: secret, optional: true, description: The private key of that certificate.}
    - {name: timeout, type: duration, positive: true, max: 50s, default: 10s, description: How long a request may take.}
    - name: maxAge
      description: An event that happened longer ago than this is not sent.
      type: duration
      positive: true
      optional: true
    - name: rateLimit
      description: How many messages may be sent in any period. Each pod counts for itself.
      type: record
      optional: true
      members:
        - {name: each, type: integer, min: 1, max: 100000, default: 10, description: For each member of the key.}
        - {name: total, type: integer, min: 1, max: 100000, default: 100, description: For all members together.}
        - {name: per, type: duration, positive: true, default: 10m, description: The period.}
  rules:
    - {atLeastOne: [url, urlFrom], atMostOne: [url, urlFrom]}
    - {atMostOne: [format, text]}
    - {atMostOne: [username, token]}
    - {ifGiven: password, atLeastOne: [username]}
    - {forEach: headers, atLeastOne: [headers.value, headers.valueFrom], atMostOne: [headers.value, headers.valueFrom]}
    - {forEach: headers, text: headers.name, hasForm: "[A-Za-z0-9_.-]+", help: "use letters, digits and dashes"}
    - {forEach: headers, text: headers.value, hasForm: "[ -~]*", help: write one line of ASCII}
    - {ifGiven: tls.certificate, atLeastOne: [tls.key]}
    - {ifGiven: tls.key, atLeastOne: [tls.certificate]}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: websocket-publisher}
spec:
  title: WebSocket publisher
  description: >-
    Connects to a WebSocket server and sends each event as one message, a text one if its format is text. Events count
    as sent once the server has answered a ping that follows them, so it gets each at least once. A WebSocket has no
    headers, so a message has no id. One at which the server hangs up ten times in a row is a dead letter.
  category: sink
  role: sink
  image: penstock-connectors
  contract: native
  inputs:
    - {name: in}
  parameters:
    - {name: broker, type: string, optional: true, description: "A Broker of `websocket`. The only one needs no naming."}
    - {name: format, type: string, default: json, description: "How an event is encoded, such as `json` or `cbor`."}
    - {name: topic, type: string, description: "The path, which is added to the address of the Broker."}
    - name: registry
      description: For `avro`, the schema registry in which the events' schema is registered, as `TOPIC-value`.
      type: record
      optional: true
      members:
        - {name: url, type: string, description: Where its API is.}
        - {name: username, type: string, optional: true, description: The user's name.}
        - {name: password, type: secret, optional: true, description: The password.}
        - {name: token, type: secret, optional: true, description: A bearer token.}
        - name: tls
          description: The certificates for an `https` URL.
          type: record
          optional: true
          members:
            - {name: ca, type: secret, optional: true, description: The authority; the public ones unless stated.}
            - {name: certificate, type: secret, optional: true, description: The client's certificate.}
            - {name: key, type: secret, optional: true, description: The private key of that certificate.}
  publishes: {protocol: websocket, topic: topic, format: format, broker: broker, registry: registry}
  groundings: {protocols: [any], formats: [any]}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: flink-sql}
spec:
  title: Flink SQL query
  description: >-
    Runs one Flink SQL query on event time, and emits its rows. It reads the table `events`, whose columns are the
    input's fields and `rowtime`, each event's time. The query may only add rows, never change them, and its columns
    must be those of `output`. It can name no other table, connector or Java class.
  category: aggregate
  role: processor
  runtime: flink
  image: penstock-flink
  contract: native
  contractVersion: 2
  inputs:
    - name: in
  parameters:
    - name: query
      description: One SELECT. If it selects `rowtime` or `window_time`, that is its rows' time, and need not be in `output`.
      type: string
    - name: output
      description: The columns that are emitted.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The column's name.}
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: Its type.}
        - {name: unit, type: unit, optional: true, description: Its unit.}
        - {name: means, type: term, optional: true, description: Its meaning.}
        - {name: optional, type: boolean, default: false, description: Whether it may be null.}
  state: {}
  outputs:
    - name: out
      description: The query's rows.
      strategy: fixed
      fields:
        - name: "{output.name}"
          forEach: [output]
          type: "{output.type}"
          unit: "{output.unit}"
          means: "{output.means}"
          optionalWhen: {output.optional: [true]}
  groundings: {formats: [native]}
  pod: {volume: 1Gi, tmp: true, gracePeriod: 2m, resources: {requests: {memory: 512Mi}, limits: {memory: 1536Mi}}}
---
apiVersion: penstock.dev/v1alpha1
kind: ClusterPipelineElement
metadata: {name: epl}
spec:
  title: EPL statement
  description: >-
    Runs a statement in Esper's Event Processing Language on event time, and emits its rows. It reads the event type
    `input`, whose properties are the input's fields; a timestamp is milliseconds since 1970. Each field of `output`
    must be a column of the statement, of that type. It cannot call Java, scripts or databases. Esper is under the GPL,
    and runs in an image of its own.
  category: detect
  role: processor
  image: penstock-esper
  contract: native
  contractVersion: 2
  inputs:
    - name: in
  parameters:
    - name: statement
      description: The EPL. Of several statements with `;` between them, the last gives the results.
      type: string
    - name: output
      description: The columns that are emitted.
      type: record
      many: true
      members:
        - {name: name, type: string, unique: true, description: The column's name.}
        - {name: type, oneOf: [boolean, integer, float, string, timestamp], description: Its type.}
        - {name: unit, type: unit, optional: true, description: Its unit.}
        - {name: means, type: term, optional: true, description: Its meaning.}
        - {name: optional, type: boolean, default: false, description: Whether it may be null.}
    - name: horizon
      description: >-
        How far back in event time the statement looks. Twice this much input is kept, to be replayed after a restart.
        Unless stated, all input is kept, until it fills the step's `stateLimit`.
      type: duration
      positive: true
      optional: true
      keepsState: true
  outputs:
    - name: out
      strategy: fixed
      fields:
        - name: "{output.name}"
          forEach: [output]
          type: "{output.type}"
          unit: "{output.unit}"
          means: "{output.means}"
          optionalWhen: {output.optional: [true]}
  state: {}
  groundings: {formats: [native]}
  pod:
    single: true
    tmp: true
    resources: {requests: {memory: 256Mi}, limits: {memory: 1Gi}}
