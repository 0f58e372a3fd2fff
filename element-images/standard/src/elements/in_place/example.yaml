about: A yard, and the 200 m around a gate. The positions are in the yard, 111 m from the gate, and 333 m from it.
streams:
  truck:
    fields:
      - {name: lat, type: float, means: "geo:lat", unit: deg}
      - {name: lon, type: float, means: "geo:long", unit: deg}
steps:
  - {name: positions, stream: truck}
  - name: home
    element: in-place
    with:
      area: POLYGON ((8.40 49.00, 8.44 49.00, 8.44 49.04, 8.40 49.04, 8.40 49.00))
      around: {latitude: 49.1, longitude: 8.4}
      radius: 200 m
  - {name: shown, element: log}
input:
  truck: [{lat: 49.01, lon: 8.41}, {lat: 49.101, lon: 8.4}, {lat: 49.103, lon: 8.4}]
output:
  home: [{lat: 49.01, lon: 8.41}, {lat: 49.101, lon: 8.4}]
  home.rejected: [{lat: 49.103, lon: 8.4}]
