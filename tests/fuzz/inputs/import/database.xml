<ProductInfoList><ProductInfo><Id>0xf000</Id><DatabaseKey>Mali-G9</DatabaseKey></ProductInfo></ProductInfoList>
<HardwareLayout gpu="Mali-G9">
  <CounterBlock type="Memory System" bank="0"><Counter name="L2_EXT_WRITE_BEATS" index="70" shift="2"/></CounterBlock>
</HardwareLayout>
<CounterInfoList>
  <CounterInfo>
    <MachineName>Beats</MachineName><SourceName>OLD</SourceName><SourceAlias>L2_EXT_WRITE_BEATS</SourceAlias>
    <HumanName>Beats</HumanName><GroupName>Bus</GroupName><ShortDescription> Two
      lines. </ShortDescription><Units>beats</Units><SupportedGPUs><GPU>Mali-G9</GPU></SupportedGPUs>
  </CounterInfo>
  <CounterInfo>
    <MachineName>Rate</MachineName><Equation>Beats * 16 / MALI_CONFIG_TIME_SPAN</Equation>
    <Units>bytes/second</Units><SupportedGPUs><GPU>Mali-G9</GPU></SupportedGPUs>
  </CounterInfo>
</CounterInfoList>
