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
