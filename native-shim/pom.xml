<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>causal</groupId>
    <artifactId>rocprof-sys-causal</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>native-shim</artifactId>
  <description>The preloaded C library, the starter, and the Java view of their shared memory's layout.</description>

  <properties>
    <cmake.folder>${project.build.directory}/cmake</cmake.folder>
    <layout.folder>${project.build.directory}/generated-sources/layout</layout.folder>
  </properties>

  <build>
    <sourceDirectory>${layout.folder}</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>build-native</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <macrodef name="cmake">
                  <element name="arguments" implicit="true"/>
                  <sequential>
                    <local name="output"/>
                    <local name="status"/>
                    <exec executable="cmake" outputproperty="output" resultproperty="status">
                      <arguments/>
                    </exec>
                    <fail message="${output}">
                      <condition>
                        <isfailure code="${status}"/>
                      </condition>
                    </fail>
                  </sequential>
                </macrodef>
                <cmake>
                  <arg value="-S${project.basedir}"/>
                  <arg value="-B${cmake.folder}"/>
                  <arg value="-DCMAKE_INSTALL_PREFIX=${stage}"/>
                </cmake>
                <cmake>
                  <arg value="--build"/>
                  <arg value="${cmake.folder}"/>
                  <arg line="--parallel 4 --target install"/>
                </cmake>
                <mkdir dir="${layout.folder}/causal/shim"/>
                <exec executable="${cmake.folder}/layout-to-java" failonerror="true">
                  <arg value="${layout.folder}/causal/shim/Layout.java"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
