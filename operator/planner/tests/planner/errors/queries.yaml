syntax: {query: "SELECT id,\n  v v v\nFROM s"}
syntax in a subquery: {query: "SELECT id FROM (SELECT id FROM (SELECT id, FROM s))"}
unfinished text: {query: "SELECT id FROM s WHERE id = 'a"}
empty: {query: "-- nothing yet"}
unknown names: {query: "SELECT vv, SQRTT(v) FROM s WHERE id = \"a\""}
unknown streams: {query: "SELECT id FROM ss UNION ALL SELECT id FROM far/s"}
units: {query: "SELECT v + 3 m/s FROM s WHERE id = 'a' AND (v > 5m OR v > 3 degX)"}
types: {query: "SELECT UPPER(v), id + 1, NULL AS none FROM s WHERE v"}
bare number: {query: "SELECT id FROM s WHERE id = 'a' AND v > 80"}
equal to null: {query: "SELECT id FROM s WHERE site = NULL"}
equal names: {query: "SELECT *, v FROM s"}
no window: {query: "SELECT id, AVG(v) FROM s GROUP BY id"}
not grouped: {query: "SELECT id, v FROM s GROUP BY id, TUMBLE(1m)"}
aggregate in where: {query: "SELECT AVG(v) AS mean FROM s WHERE mean > 0 K GROUP BY TUMBLE(1m)"}
aggregate of text: {query: "SELECT SUM(id) FROM s GROUP BY TUMBLE(1m)"}
another time: {query: "SELECT COUNT(*) FROM s GROUP BY TUMBLE(t + 1h, 1m)"}
updates of a window: {query: "SELECT COUNT(*) FROM s WINDOW TUMBLING (SIZE 1 MINUTE) EMIT CHANGES"}
endless frame: {query: "SELECT SUM(v) OVER (ORDER BY t) FROM s"}
endless join: {query: "SELECT s.v FROM s JOIN u ON s.id = u.id AND u.t > s.t"}
ambiguous: {query: "SELECT v FROM s JOIN u WITHIN 1m USING (id)"}
outer join: {query: "SELECT s.v FROM s LEFT JOIN u WITHIN 1m USING (id)"}
union: {query: "SELECT v FROM s UNION SELECT v FROM u"}
unlike branches: {query: "SELECT v FROM s UNION ALL SELECT 3 bar FROM u"}
clauses: {query: "SELECT DISTINCT id FROM s ORDER BY id LIMIT 3"}
taken name: {query: "INSERT INTO u SELECT * FROM s"}
two results: {query: "SELECT * FROM s; SELECT * FROM u"}
