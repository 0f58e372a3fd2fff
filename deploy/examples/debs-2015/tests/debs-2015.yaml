# The trips go from the first cell's centre to a place 500 m east of it, or from there to a place 500 m south of the first.
start: "2013-01-01T00:00:00Z"
tests:
  - name: the route with more trips leads, and of equal ones the later
    pipeline: frequent-routes
    given: {taxi-trips: trips.csv}
    expect:
      board:
        - {time: 10m, ranking: [{pickupCell: 1.1, dropoffCell: 2.1, count: 1}]}
        - {time: 11m, ranking: [{pickupCell: 2.1, dropoffCell: 1.2, count: 1}, {pickupCell: 1.1, count: 1}]}
        - {time: 12m, ranking: [{pickupCell: 1.1, count: 2}, {pickupCell: 2.1, count: 1}]}
        - {time: 13m, ranking: [{pickupCell: 2.1, count: 2}, {pickupCell: 1.1, count: 2}]}

  - name: a cell's median profit is shared among the taxis that wait there
    pipeline: profitable-areas
    given: {taxi-trips: trips.csv}
    wait: 1m
    expect:
      board:
        - {time: 11m, ranking: [{cell: 3.1, profit: 6, emptyTaxis: 1, profitability: 6}]}
        - {time: 12m, ranking: [{cell: 3.1, profit: 6, emptyTaxis: 2, profitability: 3}]}
        - {time: 13m, ranking: [{cell: 3.1, profit: 8, emptyTaxis: 1, profitability: 8}]}
