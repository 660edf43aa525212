<?xml version="1.0" encoding="utf-8"?>
<resources>
  <color name="primary">#0B6E5F</color>
  <color name="primary_bright">#149E7F</color>
  <color name="primary_pale">#D5EEE7</color>
  <color name="page">#F2F6F5</color>
  <color name="card">#FFFFFF</color>
  <color name="ink">#15211F</color>
  <color name="ink_faint">#5B6B68</color>
  <color name="outline">#C5D2CF</color>
  <color name="error">#B3261E</color>

  <color name="food">#E8833A</color>
  <color name="travel">#3A7BD5</color>
  <color name="home">#149E7F</color>
  <color name="fun">#A450C5</color>
</resources>
