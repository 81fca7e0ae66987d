<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>causal</groupId>
    <artifactId>rocprof-sys-causal</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>system-tests</artifactId>
  <description>Tests that run real programs under the built commands.</description>

  <properties>
    <leftOut>slow</leftOut>
  </properties>

  <profiles>
    <!-- Adds the longer tests, such as those that run real servers and MPI jobs. -->
    <profile>
      <id>slow</id>
      <properties>
        <leftOut>nothing</leftOut>
      </properties>
    </profile>
  </profiles>

  <dependencies>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>experiments</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>distribution</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>examples</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.4.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <!-- They need the staged product, which exists only after packaging. -->
            <id>default-test</id>
            <phase>integration-test</phase>
            <configuration>
              <excludedGroups>${leftOut} | statistical</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <!-- A neighbour's burst can spoil one short run, whereas a fault spoils both. -->
            <id>statistical</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>statistical</groups>
              <excludedGroups>${leftOut}</excludedGroups>
              <rerunFailingTestsCount>1</rerunFailingTestsCount>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
