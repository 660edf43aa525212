<!-- Apache Kafka's broker, for tests and benchmarks. scripts/tools.sh copies its jars to .tools/kafka. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tapswarm</groupId>
  <artifactId>test-broker</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>4.1.1</version>
    </dependency>
    <!-- Without a logger the broker would not say why it failed. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
