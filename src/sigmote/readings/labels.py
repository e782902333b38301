"""The words that tell a line of settings from a line of headings."""

import re

from sigmote.readings.cells import is_unit, names_a_time, words

_SETTING = re.compile(
    r"s/n|serial(?: n\w+\.?)?|model|type|site|location|station|(?:device|logger|sensor)(?: \w+)?"
    r"|name|title|description|property|operator|firmware|version|units?|(?:\w+ )?interval"
    r"|time ?zone|\w+ format|(?:\w+ )?(?:limit|alarm)|.*:"
)
_PARTY = re.compile(
    r"(?:customer|client|company|project|owner|user|author|technician|shipment|order|batch|lot"
    r"|product|vehicle|route|trip|carrier|shipper|sender|recipient|origin|destination|address|building"
    r"|room|plant|instrument|channel|probe|job|experiment|comments?|remarks?|notes?|file|report"
    r"|site|station|kunde|firma|projekt|standort|ort|gerät|seriennummer|bediener|auftrag|anlage"
    r"|typ|modell|einheit|kanal|messstelle|société|projet|lieu|appareil|opérateur|modèle|unité"
    r"|(?:n°|numéro) de série|cliente|empresa|proyecto|ubicación|equipo|modelo|unidad|progetto"
    r"|klant|locatie|\w*intervall|intervalle|intervalo)"
    r"(?: (?:name|id|no\.?|nr\.?|number|code))?"
)
_MOMENT = re.compile(
    r"\b(?:sampl|record|measur|logg|observ|captur|collect|receiv|updat|creat|chang|taken|start"
    r"|begin|end|from|period|interval|day|week|month|year|hour|clock|moment|instant|local|gmt|last"
    r"|valid|index|reading|scan|tag|jour|temps|d[ií]a|ora|czas|[čc]as|aika|päiv|pvm|tid|idő|waktu)"
    r"|dat[aeoum]|dát|time|zeit|tiempo|tempo|[^\0-\u024f]"
)
_FAILED_TIME = re.compile(r"(?i)\d|err|invalid|unknown|none|not? |fail|fehler|day|now")
_QUANTITY = re.compile(
    r"[%°_]|\b(?:te?mp|hum|rh\b|pres|baro|volt|curr|power|energ|level|flow|speed|wind|rain"
    r"|co2|pm ?\d|ph\b|val|wert|mess|feucht|druck|depth|weight|count|stat[eu]|light|lux|batt|lat"
    r"|lon|alt|dew|(?:ch|channel|sensor|probe|[a-z]) ?\d\d?$)",
    re.IGNORECASE,
)


def is_setting(label: str) -> bool:
    """Whether a line that starts with this cell may say something about the whole file."""
    return bool(_SETTING.fullmatch(words(label)) or _PARTY.fullmatch(words(label)))


def is_label(cell: str) -> bool:
    """Whether a cell in the column of times is a word such as "Offset", and no failed time."""
    return cell[:1].isupper() and not cell.isupper() and not _FAILED_TIME.search(cell)


def may_head_times(cell: str) -> bool:
    return len(cell.strip()) < 3 or names_a_time(cell) or bool(_MOMENT.search(words(cell)))


def names_a_quantity(cell: str) -> bool:
    last = re.split(r"[ (\[]", cell.strip(" )]"))[-1]
    return len(cell.strip()) == 1 or bool(_QUANTITY.search(cell)) or is_unit(last)
