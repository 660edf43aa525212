<hierarchy rotation="1"><!-- note -->
<node class="a.Frame" package="a.b" bounds="[0,0][100,200]"><node class="a.ViewPager" scrollable="true" checkable="true" bounds="[-5,0][100,190]"/></node>
<node package="com.android.systemui" bounds="[0,0][100,10]"/>
<node package="a.inputmethod" bounds="[0,120][100,200]"><node resource-id="android:id/inputArea" visible-to-user="false"/></node>
</hierarchy>
