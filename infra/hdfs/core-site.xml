<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- There is one DataNode. -->
  <property>
    <name>dfs.replication</name>
    <value>1</value>
  </property>
</configuration>
