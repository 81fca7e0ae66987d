<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>causal</groupId>
    <artifactId>rocprof-sys-causal</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>experiments</artifactId>
  <description>The driver: launching, debug information, scope and scheduling.</description>

  <dependencies>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>causal-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>analysis</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>causal</groupId>
      <artifactId>native-shim</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-tree</artifactId>
      <version>9.9.1</version>
    </dependency>
    <dependency>
      <groupId>io.github.icedland.iced</groupId>
      <artifactId>iced-x86</artifactId>
      <version>1.21.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <addClasspath>true</addClasspath>
              <classpathLayoutType>custom</classpathLayoutType>
              <customClasspathLayout>$${artifact.artifactId}.jar</customClasspathLayout>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>stage-libraries</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <stripVersion>true</stripVersion>
              <outputDirectory>${stage}/lib/rocprof-sys-causal</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>stage-driver</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="lib" value="${stage}/lib/rocprof-sys-causal"/>
                <copy file="${project.build.directory}/${project.build.finalName}.jar" tofile="${lib}/experiments.jar"/>
                <!-- Otherwise JNA would unpack it to a temporary folder at every start. -->
                <condition property="platform" value="linux-aarch64" else="linux-x86-64">
                  <os arch="aarch64"/>
                </condition>
                <unzip src="${lib}/jna.jar" dest="${lib}">
                  <patternset includes="com/sun/jna/${platform}/libjnidispatch.so"/>
                  <mapper type="flatten"/>
                </unzip>
                <!-- An archive of the classes that a short run loads halves the driver's start-up time. -->
                <delete file="${lib}/driver.jsa"/>
                <exec executable="${stage}/bin/rocprof-sys-causal" dir="${project.build.directory}"
                      output="${project.build.directory}/class-archive.log">
                  <env key="JAVA_HOME" value="${java.home}"/>
                  <env key="CAUSAL_RECORD_CLASSES" value="1"/>
                  <env key="ROCPROFSYS_OUTPUT_PATH" value="${project.build.directory}/class-archive"/>
                  <arg line="--reset -S workload.c --"/>
                  <arg value="${lib}/self-check-workload"/>
                  <arg line="serial 0 3"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
