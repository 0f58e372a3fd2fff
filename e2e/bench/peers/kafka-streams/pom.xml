<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.penstock</groupId>
    <artifactId>bench-peers</artifactId>
    <version>1</version>
  </parent>
  <artifactId>bench-kafka-streams</artifactId>
  <description>The jobs on Kafka Streams</description>

  <dependencies>
    <dependency>
      <groupId>dev.penstock</groupId>
      <artifactId>bench-jobs</artifactId>
      <version>1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>4.4.0</version>
    </dependency>
    <dependency>
      <groupId>com.ethlo.time</groupId>
      <artifactId>itu</artifactId>
      <version>1.17.0</version>
    </dependency>
  </dependencies>
</project>
