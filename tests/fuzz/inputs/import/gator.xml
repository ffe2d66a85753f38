<counter_set name="ARM_Mali-T6xx_cnt" count="0"/>
<category name="Mali-T6xx-Tiler">
  <event counter="ARM_Mali-T6xx_UTLB_HIT" title="Tiler" name="Hits" description="Near &amp; far"/>
  <event counter="ARM_Mali-T6xx_TI_POINTS"/><event counter="Other"/>
</category>
<category name="Mali-T6xx-L2AndMMU"><event counter="ARM_Mali-T6xx_L2_EXT_READ_BEATS"/></category>
