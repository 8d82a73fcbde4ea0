"""Every fault that a subscription takes. A new one is registered by naming it here."""

from arcade_emulator.core.faults.duplicate import Duplicate
from arcade_emulator.core.faults.outage import Fail, LoseResponse, Refuse, Timeout
from arcade_emulator.core.faults.tamper import Tamper
from arcade_emulator.core.faults.timing import Delay, Skew

DeliveryFault = Fail | Refuse | Timeout | LoseResponse | Duplicate | Delay | Skew | Tamper
