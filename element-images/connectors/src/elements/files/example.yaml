about: Archives the readings as Parquet files on S3, every quarter of an hour.
streams:
  pumps:
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: time, type: timestamp}
      - {name: temperature, type: float, unit: Cel}
steps:
  - {name: readings, stream: pumps}
  - name: stored
    element: files
    with:
      url: https://s3.eu-west-1.amazonaws.com
      region: eu-west-1
      bucket: plant-archive
      accessKey: {name: archive, key: accessKey}
      secretKey: {name: archive, key: secretKey}
      folder: pumps
      every: 15m
input:
  pumps: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
output:
  stored: [{pump: p1, time: "2024-03-05T14:00:00Z", temperature: 71.5}]
