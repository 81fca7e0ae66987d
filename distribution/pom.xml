<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>causal</groupId>
    <artifactId>rocprof-sys-causal</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>distribution</artifactId>
  <description>The commands around the jars, manuals, completion, the tarball and the Debian package.</description>

  <dependencies>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>experiments</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>progress-points</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>stage-commands</id>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cmake</executable>
              <arguments>
                <argument>-DSTAGE=${stage}</argument>
                <argument>-DPRODUCT_VERSION=${project.version}</argument>
                <argument>-P</argument>
                <argument>${root}/distribution/cmake/build.cmake</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
