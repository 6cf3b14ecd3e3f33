<?xml version="1.0" encoding="UTF-8"?>
<project name="wiretap" default="build" basedir=".">
  <description>Builds Wiretap with Cargo, and gathers the results in build/.</description>

  <property environment="env"/>
  <property name="env.CARGO_TARGET_DIR" value="target"/>
  <property name="cargo.target" location="${env.CARGO_TARGET_DIR}"/>
  <property name="build" location="build"/>

  <target name="build" description="Leave the agent, wiretap.jar and wiretap-tools in build/">
    <exec executable="cargo" failonerror="true">
      <arg line="build --release --target-dir"/>
      <arg file="${cargo.target}"/>
    </exec>
    <!-- Unlink first: writing over a library in place would crash every JVM that has it loaded. -->
    <delete quiet="true">
      <fileset dir="${build}" includes="libwiretap.* wiretap-tools"/>
    </delete>
    <copy todir="${build}">
      <fileset dir="${cargo.target}/release" includes="libwiretap.so libwiretap.dylib wiretap-tools"/>
    </copy>
    <chmod file="${build}/wiretap-tools" perm="+x"/>
    <apply executable="${basedir}/java-shim/launcher/pack" failonerror="true">
      <fileset dir="${build}" includes="libwiretap.*"/>
      <srcfile/>
      <arg file="${build}/wiretap.jar"/>
    </apply>
  </target>

  <!-- Build scripts and launcher/pack lint java-shim/. The cases in tests/cases do odd things on purpose. -->
  <target name="lint" description="Compile the project's Java with every warning an error">
    <property name="lint.classes" location="${cargo.target}/java-lint"/>
    <delete dir="${lint.classes}"/>
    <mkdir dir="${lint.classes}"/>
    <javac srcdir="examples:tests/programs:tests/projects/runs" destdir="${lint.classes}" release="8" encoding="UTF-8"
           includeantruntime="false">
      <classpath>
        <fileset dir="/usr/share/java" includes="jetty9-http.jar jetty9-io.jar jetty9-server.jar jetty9-util.jar
            servlet-api.jar junit-jupiter-api.jar junit-platform-commons.jar apiguardian-api.jar mockito-core.jar"/>
      </classpath>
      <!-- Newer JDKs warn that release 8 is old, and Debian's jars name others that it does not ship. -->
      <compilerarg line="-Xlint:all,-options,-path -Werror"/>
    </javac>
  </target>

  <target name="clean" description="Remove build/ and Cargo's output">
    <delete dir="${build}"/>
    <exec executable="cargo" failonerror="true">
      <arg value="clean"/>
    </exec>
  </target>
</project>
