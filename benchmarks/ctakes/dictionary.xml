<?xml version="1.0" encoding="UTF-8"?>
<!-- Concepts from terms.bsv in the working folder. The Bsv classes, unlike the UmlsJdbc ones, check no UMLS key. -->
<lookupSpecification>
  <dictionaries>
    <dictionary>
      <name>terms</name>
      <implementationName>org.apache.ctakes.dictionary.lookup2.dictionary.BsvRareWordDictionary</implementationName>
      <properties><property key="bsvPath" value="terms.bsv"/></properties>
    </dictionary>
  </dictionaries>
  <conceptFactories>
    <conceptFactory>
      <name>concepts</name>
      <implementationName>org.apache.ctakes.dictionary.lookup2.concept.BsvConceptFactory</implementationName>
      <properties><property key="bsvPath" value="terms.bsv"/></properties>
    </conceptFactory>
  </conceptFactories>
  <dictionaryConceptPairs>
    <dictionaryConceptPair>
      <name>clincoref</name>
      <dictionaryName>terms</dictionaryName>
      <conceptFactoryName>concepts</conceptFactoryName>
    </dictionaryConceptPair>
  </dictionaryConceptPairs>
  <rareWordConsumer>
    <name>every-span</name>
    <implementationName>org.apache.ctakes.dictionary.lookup2.consumer.DefaultTermConsumer</implementationName>
    <properties><property key="codingScheme" value="clincoref"/></properties>
  </rareWordConsumer>
</lookupSpecification>
