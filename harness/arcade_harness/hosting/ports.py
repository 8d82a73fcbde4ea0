"""The ports on which this process listens."""


def own_ports() -> set[int]:
    # This is imported late, because most tests have no server of their own.
    import psutil

    connections = psutil.Process().net_connections("tcp")
    return {each.laddr.port for each in connections if each.status == psutil.CONN_LISTEN}
