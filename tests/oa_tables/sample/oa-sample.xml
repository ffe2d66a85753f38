<?xml version="1.0"?>
<metrics version="1" merge_md5="">
  <set name="Second" chipset="SAMPLE" symbol_name="Extra" hw_config_guid="00000000-0000-0000-0000-000000000002">
    <counter name="Clocks" symbol_name="GpuCoreClocks" description="Clock ticks." data_type="uint64" units="cycles"
             equation="GPU_CLOCK 0 READ" mdapi_group="GPU"/>
    <counter name="Reads" symbol_name="Reads" description="Bytes read, by another route." data_type="uint64"
             units="bytes" equation="B 1 READ 32 UMUL" mdapi_group="Memory"/>
    <counter name="Idle" symbol_name="Idle" description="Cycles without work." data_type="float" units="percent"
             equation="GPU_CLOCK 0 READ B 2 READ FSUB 100 UMUL $GpuCoreClocks FDIV" mdapi_group="GPU"/>
  </set>
  <set name="First" chipset="SAMPLE" symbol_name="RenderBasic" hw_config_guid="00000000-0000-0000-0000-000000000001">
    <counter name="Clocks" symbol_name="GpuCoreClocks" description="Clock ticks." data_type="uint64" units="cycles"
             equation="GPU_CLOCK 0 READ" mdapi_group="GPU"/>
    <counter name="Active" symbol_name="EuActive" description="Busy &amp; &quot;well&quot; — 100 % at most."
             data_type="float" units="percent" max_equation="100" mdapi_group="Shader"
             equation="A 7 READ $EuCoresTotalCount UDIV 100 UMUL $GpuCoreClocks FDIV"/>
    <counter name="Reads" symbol_name="Reads" description="Bytes read." data_type="uint64" units="bytes"
             equation="C 0 READ C 1 READ UADD 64 UMUL" availability="$SliceMask 0x02 AND" mdapi_group="Memory"/>
    <register_config type="NOA" availability="$SkuRevisionId 0x02 UGTE">
      <register type="NOA" address="0x00009888" value="0x14150001"/>
    </register_config>
    <register_config type="FLEX">
      <register type="FLEX" address="0x0000E458" value="0x00005004"/>
    </register_config>
  </set>
</metrics>
