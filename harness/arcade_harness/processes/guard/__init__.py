"""Keeps a run from ageing or deleting anything that the user had before it.

The danger is the date: 89 days on, an app's own clean-up deletes whatever it can reach. So the
preloaded library asks before a process connects or changes a file, and two rules decide:

    the app uses something that is not throwaway   ->  its date stays, and only its timers move
    the date is ahead, or a service or a job asks  ->  what is not throwaway is refused
"""
