unknown names:
  steps:
    - {name: lost, stream: pump}
    - {name: foreign, stream: sales/orders}
    - {name: hot, element: numeric-filtr}
    - {name: end, element: log, from: [scr]}
sketch:
  steps:
    - {kind: input, label: Pumps}
    - {name: end, element: log}
ports:
  steps:
    - {name: hot, element: numeric-filter, with: {field: v, operator: ">", value: 1 K}}
    - {name: cold, element: log, from: [hot.rejeted]}
    - {name: end, element: log, from: [hot]}
    - {name: more, element: log}
duplicate step:
  steps: [{name: end, element: log}, {name: end, element: log, from: [src]}]
cycles:
  steps:
    - {name: a, element: compose, from: [src, c]}
    - {name: b, element: bridge}
    - {name: c, element: bridge}
    - {name: end, element: log}
    - {name: self, element: bridge, from: [self]}
input count:
  steps:
    - {name: both, element: compose}
    - {name: made, element: simulator, from: [src]}
    - {name: end, element: log, from: [src, src]}
an adapter as a step:
  steps: [{name: made, element: simulator}, {name: end, element: log}]
no sink:
  steps: []
a step behind a broken one has only errors of its own:
  steps:
    - {name: only, element: project, with: {fields: [nope]}}
    - {name: hot, element: numeric-filter, with: {field: gone, operator: "=>", value: 3 bar}}
    - {name: end, element: log}
exports:
  steps: []
  pipeline: {exports: [{step: src, as: u}, {step: nope, as: made}, {step: src, as: made}]}
a pipeline that reads its own export:
  steps: [{name: back, stream: made}]
  pipeline: {exports: [{step: src, as: made}]}
name clash:
  steps: [{name: named, element: rename, with: {field: v, to: site}}, {name: end, element: log}]
port names:
  steps:
    - {name: a, element: route, with: {routes: {name: unmatched, when: "true"}}}
    - {name: b, element: route, from: [src], with: {routes: {name: a.b, when: "true"}}}
    - {name: c, element: route, from: [src], with: {routes: [{name: a, when: "true"}, {name: a, when: "false"}]}}
    - {name: end, element: log}
keys:
  stream: {key: [id]}
  steps:
    - {name: other, stream: u}
    - {name: a, element: compose, from: [src, other]}
    - {name: b, element: compose, from: [src, other], with: {key: [{left: id, right: v}, {left: id}, sight]}}
    - {name: only, element: project, from: [src], with: {fields: v}}
    - {name: c, element: increase, with: {field: v, by: 1 K, window: 1m}}
    - {name: end, element: log}
