<metrics id="T720">
  <category name="Job Manager">
    <event offset="6" counter="GPU_ACTIVE" title="GPU" name="Active" description="Busy." units="cycles"/>
    <event offset="9" counter="JS0_TASKS" multiplier="1024" units="pixels"/>
  </category>
  <category name="Shader Core"><event offset="26" counter="TRIPIPE_ACTIVE"/></category>
</metrics>
