<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- Other programs use .ron too, so a design is known by its opening, which comments may precede. -->
  <mime-type type="application/x-netwright-design">
    <comment>Netwright design</comment>
    <sub-class-of type="text/plain"/>
    <icon name="netwright"/>
    <magic>
      <match type="string" offset="0" value="Design(version:"/>
      <match type="string" offset="0" value="Design(\n    version:"/>
      <match type="string" offset="0:2000" value="\nDesign(version:"/>
      <match type="string" offset="0:2000" value="\nDesign(\n    version:"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-pnml+xml">
    <comment>Petri net</comment>
    <acronym>PNML</acronym>
    <expanded-acronym>Petri Net Markup Language</expanded-acronym>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.pnml"/>
    <root-XML namespaceURI="http://www.pnml.org/version-2009/grammar/pnml" localName="pnml"/>
  </mime-type>
</mime-info>
