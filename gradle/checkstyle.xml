<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">

<!-- What neither javac's lint nor the formatter sees. Names are free, since MPI's are given. -->
<module name="Checker">
  <module name="TreeWalker">
    <!-- Likely mistakes -->
    <module name="CovariantEquals"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="NeedBraces"/>
    <module name="StringLiteralEquality"/>
    <module name="UpperEll"/>

    <!-- Leftovers -->
    <module name="IllegalImport">
      <property name="illegalPkgs" value=""/>
      <property name="illegalClasses" value="org.junit.jupiter.api.Disabled"/>
    </module>
    <module name="RedundantImport"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>

    <!-- What users call is documented. -->
    <module name="InvalidJavadocPosition"/>
    <module name="MissingJavadocType">
      <property name="id" value="api"/>
    </module>
    <module name="MissingJavadocMethod">
      <property name="id" value="api"/>
    </module>
    <module name="SuppressionXpathSingleFilter">
      <property name="id" value="api"/>
      <property name="files" value="^(?!.*/java/(mpijava|openmpi|junit|grid)/src/main/)"/>
    </module>
  </module>
</module>
