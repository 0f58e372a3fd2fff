# Each is a pipeline's spec. Its steps can read `a`, `b` and `odd`, and all that nothing reads goes to a sink.
# With `anyOrder`, groups end their windows at the same time, in an order that is not promised.
filters:
  steps:
    - {name: hot, element: numeric-filter, from: [a], where: id % 3 != 0, with: {field: heat, operator: ">=", value: 98.6 °F}}
    - {name: same, element: numeric-filter, from: [a], with: {field: heat, operator: "==", value: {field: outlet}}}
    - {name: huge, element: numeric-filter, from: [a], with: {field: big, operator: ">", value: {field: x}}}
    - {name: quoted, element: text-filter, from: [a], with: {field: text, operator: equals, value: "it's \"so\"; \\ //"}}
    - {name: shaped, element: text-filter, from: [a], with: {field: text, operator: matches, value: '^(?:[a-z]\w+|\d.)$'}}
    - {name: logic, element: filter, from: [a], with: {condition: '(6 / count > 2 || open) && !(x == 0.0) || site in ["n", "s"]'}}
expressions:
  steps:
    - name: safe
      element: compute
      from: [a]
      with:
        fields:
          - {name: rise, expression: outlet - heat, unit: K}
          - {name: mixed, expression: '-x * 2.5 + count / 2 - count % 3'}
          - {name: chosen, expression: 'open ? count : x'}
          - {name: known, expression: 'has(x) && text < "b" && count in [1, 2]'}
          - {name: worded, expression: 'text.trim().upper() + "''\"\\é😀\n" + string(count) + string(text.size())'}
          - {name: rounded, expression: 'round(magnitude(heat, "Cel") / 7.0, 2) + floor(x) + max(count, 2) + abs(count) + sign(count)'}
          - {name: hour, expression: 'time.getHours("Asia/Kolkata") * 10 + time.getDayOfWeek()'}
          - {name: later, expression: 'time + duration("90s")'}
          - {name: recent, expression: 'time - timestamp("2024-01-01T00:00:00Z") < duration("20s")'}
    - name: failing
      element: compute
      from: [a]
      with:
        fields:
          - {name: doubled, expression: big * 2}
          - {name: share, expression: 'coalesce(x / count, 7.5)'}
          - {name: root, expression: 'open ? sqrt(x) : 1.0'}
    - {name: kelvin, element: convert-unit, from: [a], with: {field: outlet, to: K}}
    - {name: renamed, element: rename, with: {field: outlet, to: from}}
    - {name: few, element: project, with: {fields: [from, id]}}
routes:
  steps:
    - name: one
      element: route
      from: [a]
      with: {routes: &routes [{name: up, when: open}, {name: shared, when: 4 / count > 1}, {name: wide, when: x > 1.0}]}
    - {name: all, element: route, from: [a], with: {match: all, routes: *routes}}
names:
  steps:
    - {name: from, element: filter, from: [odd], with: {condition: 'has(where) && `T [°C]` > 0.0 || Mem.total > 1.0'}}
    - {name: having, element: moving-aggregate, with: {fields: [Mem.total, where.from], functions: [max], window: 3 events}}
    - {name: part, element: project, from: [odd], with: {fields: [where.from, _time]}}
    - {name: paired, element: compose, from: [part, odd], with: {key: []}}
  anyOrder: true
moving:
  steps:
    - name: timed
      element: moving-aggregate
      from: [a]
      with:
        fields: [x, count]
        functions: &functions [count, min, max, sum, avg, median, stddev, first, last, countDistinct, percentile]
        window: 2s
        groupBy: [site]
    - {name: counted, element: moving-aggregate, from: [a], with: {fields: [big], functions: [sum, avg], window: 2 events, groupBy: [site, x]}}
tumbling:
  steps:
    - {name: all, element: window-aggregate, from: [a], with: {fields: [x, count], functions: *functions, window: 2s}}
    - {name: again, element: window-aggregate, with: {fields: [x_max], functions: [sum, count], window: 6s}}
    - {name: trend, element: moving-aggregate, from: [all], with: {fields: [count_sum], functions: [sum], window: 4s}}
    - {name: gaps, element: window-aggregate, from: [a], with: {fields: [text], functions: [first, countDistinct], window: 1s, every: 3s}}
hopping:
  steps:
    - {name: hops, element: window-aggregate, from: [a], with: {fields: [heat], functions: [avg, last], window: 5s, every: 2s, groupBy: [site]}}
    - {name: single, element: pattern, from: [a], with: {match: {sequence: [a, {not: {event: a, as: next}}]}, within: 1s, key: [open]}}
  until: "2024-01-01T00:00:30Z"
  anyOrder: true
batches:
  steps:
    - {name: full, element: batch-aggregate, from: [a], with: {fields: [x], functions: *functions, size: 3, groupBy: [site]}}
    - {name: timed, element: batch-aggregate, from: [a], with: {fields: [count], functions: [sum, count], size: 4, timeout: 1s}}
    - {name: bursts, element: session-aggregate, from: [a], with: {fields: [count], functions: [sum, last], gap: 1s}}
pairs:
  steps:
    - {name: joined, element: join, from: [b, a], with: {key: [site], within: 1s}}
    - {name: latest, element: compose, from: [b, a], with: {key: [site], within: 2s}}
    - {name: ever, element: compose, from: [a, a]}
    - {name: followed, element: sequence, from: [a, b], with: {key: [site], within: 2s}}
    - {name: twice, element: sequence, from: [b, b], with: {within: 1s}}
    - {name: alone, element: absence, from: [a, b], with: {within: 1s}}
chained:
  steps:
    - {name: alone, element: absence, from: [b, a], with: {within: 500ms}}
    - {name: merged, element: union, from: [alone, b]}
    - {name: running, element: moving-aggregate, with: {fields: [id], functions: [sum], window: 3 events}}
    - {name: windows, element: window-aggregate, from: [a], with: {fields: [id], functions: [max], window: 1s}}
    - {name: beside, element: compose, from: [running, windows], with: {within: 1s}}
    - {name: after, element: sequence, from: [windows, running], with: {within: 1s}}
  exports: [{step: merged, as: merged}]
selections:
  steps:
    - name: first-once
      element: pattern
      from: [a, b]
      with: &rise
        match: {sequence: [{event: a, as: one}, {event: b, as: two, where: 'two.count + 1 > one.count'}]}
        within: 3s
        key: [site]
    - {name: first-again, element: pattern, from: [a, b], with: {<<: *rise, consume: again}}
    - {name: last-once, element: pattern, from: [a, b], with: {<<: *rise, select: last}}
    - {name: last-again, element: pattern, from: [a, b], with: {<<: *rise, select: last, consume: again}}
    - {name: each-once, element: pattern, from: [a, b], with: {<<: *rise, select: each}}
    - {name: each-again, element: pattern, from: [a, b], with: {<<: *rise, select: each, consume: again}}
shapes:
  steps:
    - name: between
      element: pattern
      from: [b, a]
      with:
        match:
          sequence: [{event: b, as: one}, {not: {event: a, where: count > one.count}}, {event: b, as: two}, {event: b, as: three}]
        within: 4s
        having: one.site != three.site
        fields: [{name: ids, expression: one.id * 10000 + two.id * 100 + three.id}, {name: share, expression: 6 / two.count}]
    - name: unanswered
      element: pattern
      from: [a, b]
      with: {match: {sequence: [{event: b, as: one}, {event: b, as: two}, {not: {event: a, where: open}}]}, within: 2s, select: last}
    - name: both
      element: pattern
      from: [a, b]
      with: {match: {sequence: [{allOf: [a, {event: b, as: one}]}, {allOf: [{event: b, as: two}, {event: a, as: last}]}]}, within: 2s}
grouped-query:
  query: |
    SELECT site, COUNT(*) AS events, AVG(heat) AS mean, MAX(count) + 1 AS top
    FROM "left-hand" WHERE heat > 50 °F OR text LIKE 'a%'
    GROUP BY site, TUMBLE(5s) HAVING COUNT(*) > 1
  anyOrder: true
joined-query:
  query: |
    SELECT l.id, r.id AS other, SUM(l.count) OVER (PARTITION BY l.site RANGE 1s PRECEDING) AS recent
    FROM "left-hand" l JOIN "right-hand" r WITHIN 2s ON l.site = r.site AND l.heat <= r.heat
