<?xml version='1.0' ?><hierarchy rotation="0">
<node class="a.Frame" package="a.b" bounds="[0,0][100,1000]">
  <node class="a.ListView" scrollable="true" clickable="true" bounds="[0,0][100,100]">
    <node class="a.Row" long-clickable="true" bounds="[0,0][100,50]">
      <node class="a.TextView" text="LOG&#160;OUT &amp; go" bounds="[0,0][30,50]"/></node>
    <node class="a.Row" long-clickable="true" bounds="[0,50][100,100]"/></node>
  <node class="a.Button" resource-id="a.b:id/pay" text="确认" clickable="true" enabled="false" bounds="[0,100][100,200]"/>
  <node class="a.EditText" content-desc="Name" hint='Who?' selected="true" bounds="[0,200][100,300]"/>
  <node class="a.EditText" password="true" text="secret" bounds="[0,300][100,400]"/>
</node></hierarchy>
