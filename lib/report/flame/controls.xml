<foreignObject id="controls" width="100%" height="34">
<div xmlns="http://www.w3.org/1999/xhtml">
<button id="copy" title="Copy the whole name (C)">Copy name</button>
<button id="reset" title="Escape">Reset zoom</button>
<button id="colors" title="T">Colour by total time</button>
<input id="search" type="search" placeholder="Search ( / )" aria-label="Search"/>
</div></foreignObject>
