"""A disturbance is one thing that goes wrong at one place among the steps of a delivery.

    1  INSERT INTO inbox ...
       killed here                 <- its mark, at its index
    2  UPDATE paid ...

Each is a small class that tells what it does, its mark, and its advice if the event is then lost
or doubled.
"""
