<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.penstock</groupId>
    <artifactId>penstock-jvm</artifactId>
    <version>0.4.0</version>
  </parent>
  <artifactId>penstock-storm-example</artifactId>
  <description>The element `dew-point`, as a Storm bolt</description>

  <dependencies>
    <dependency>
      <groupId>dev.penstock</groupId>
      <artifactId>penstock-storm</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
