<?xml version="1.0" encoding="UTF-8"?>
<project name="shop" default="test">
  <path id="tests" path="classes:/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar"/>

  <target name="test">
    <mkdir dir="classes"/>
    <!-- A compiler in a JVM of its own, which must not be recorded. -->
    <javac srcdir="src/test/java" destdir="classes" classpathref="tests" fork="true" includeantruntime="false"/>
    <junit fork="true" haltonfailure="true">
      <classpath refid="tests"/>
      <test name="ShopTest"/>
    </junit>
  </target>
</project>
