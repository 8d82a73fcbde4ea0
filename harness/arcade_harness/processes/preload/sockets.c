/* Asks the harness before a process connects or sends to another host, and tells it where the process listens. */
#include "shared.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>

/* An address in the words that the harness takes. A Unix socket has its path, and the port 0. */
struct peer {
    char host[PATH_MAX];
    char port[8];
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
};

static int option_of(int socket, int level, int option) {
    int value = 0;
    getsockopt(socket, level, option, &value, &(socklen_t){sizeof value});
    return value;
}

static bool is_guarded(int socket) {
    return run_folder[0] && option_of(socket, SOL_SOCKET, SO_TYPE) == SOCK_STREAM;
}

/* Returns false for an address of another kind, or one that names nothing. */
static bool describe(const struct sockaddr *given, socklen_t size, struct peer *peer) {
    const union address *address = (const void *)given;
    int family = size > sizeof(sa_family_t) ? given->sa_family : AF_UNSPEC;
    snprintf(peer->port, sizeof peer->port, "%d",
             family == AF_INET || family == AF_INET6 ? ntohs(address->v4.sin_port) : 0);
    if (family == AF_INET) return inet_ntop(AF_INET, &address->v4.sin_addr, peer->host, PATH_MAX);
    if (family == AF_INET6) return inet_ntop(AF_INET6, &address->v6.sin6_addr, peer->host, PATH_MAX);
    if (family != AF_UNIX) return false;
    const char *path = address->local.sun_path;
    int length = size - offsetof(struct sockaddr_un, sun_path);
    if (!path[0]) return snprintf(peer->host, PATH_MAX, "@%.*s", length - 1, path + 1);
    char written[sizeof address->local.sun_path + 1];
    snprintf(written, sizeof written, "%.*s", length, path);
    return resolve(written, peer->host);
}

/* The relay's address, of the same family as the socket. */
static socklen_t address_of_relay(int socket, int family, const struct answer *answer,
                                  union address *relay) {
    *relay = (union address){.local.sun_family = family};
    if (family == AF_UNIX) {
        memcpy(relay->local.sun_path, answer->relay_path, sizeof relay->local.sun_path);
        return sizeof relay->local;
    }
    relay->v4.sin_port = htons(answer->relay_port);
    if (family == AF_INET) {
        relay->v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return sizeof relay->v4;
    }
    setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &relay->v6.sin6_addr);
    return sizeof relay->v6;
}

/* A datagram to this machine's own loopback is let through without a question. */
bool may_send(int socket, int flags, const void *given, unsigned size) {
    /* This would make a connection unseen. A kernel may lack it, so programs can do without. */
    if (run_folder[0] && flags & MSG_FASTOPEN) return errno = EOPNOTSUPP, false;
    const union address *address = given;
    struct peer peer;
    if (!run_folder[0] || !given || !size || address->any.sa_family == AF_UNIX || is_guarded(socket) ||
        !describe(given, size, &peer) || !strncmp(peer.host, "127.", 4) || !strcmp(peer.host, "::1"))
        return true;
    int error = ASK("send", peer.host, peer.port).error;
    if (error) errno = error;
    return !error;
}

static ssize_t asking_sendto(int socket, const void *bytes, size_t count, int flags,
                             const struct sockaddr *address, socklen_t size) {
    if (!may_send(socket, flags, address, size)) return -1;
    return REAL(sendto)(socket, bytes, count, flags, address, size);
}
REPLACES(sendto, asking_sendto);

static int asking_sendmmsg(int socket, struct mmsghdr *messages, unsigned count, int flags) {
    for (struct mmsghdr *each = messages; each < messages + count; each++)
        if (!may_send(socket, flags, each->msg_hdr.msg_name, each->msg_hdr.msg_namelen)) return -1;
    return REAL(sendmmsg)(socket, messages, count, flags);
}
REPLACES(sendmmsg, asking_sendmmsg);

static int asking_connect(int socket, const struct sockaddr *address, socklen_t size) {
    struct peer peer;
    union address relay;
    if (!may_send(socket, 0, address, size)) return -1;
    if (is_guarded(socket) && describe(address, size, &peer)) {
        /* Some programs call this again to learn whether the connection has been made. */
        if (SYSCALL(getpeername, socket, &relay, &(socklen_t){sizeof relay}) == 0)
            return SYSCALL(connect, socket, address, size);
        struct answer answer = ASK("connect", peer.host, peer.port);
        if (answer.error) return errno = answer.error, -1;
        if (answer.relay_port || answer.relay_path[0]) {
            size = address_of_relay(socket, address->sa_family, &answer, &relay);
            address = &relay.any;
        }
    }
    return CANCELLABLE(connect, socket, address, size);
}
REPLACES(connect, asking_connect);

/* A Unix socket is a file, which the run has to remove afterwards. */
static int asking_bind(int socket, const struct sockaddr *given, socklen_t size) {
    const struct sockaddr_un *address = (const void *)given;
    char path[sizeof address->sun_path + 1] = "";
    int length = (int)size - offsetof(struct sockaddr_un, sun_path);
    if (length > 0 && given->sa_family == AF_UNIX) snprintf(path, sizeof path, "%.*s", length, address->sun_path);
    return IF_ALLOWED(path[0] ? may_create(AT_FDCWD, path) : NOT_ASKED, SYSCALL(bind, socket, given, size), -1);
}
REPLACES(bind, asking_bind);

/* The kernel keeps such a timeout on real time, so the harness has to know of it. */
int setsockopt(int socket, int level, int option, const void *value, socklen_t size) {
    static bool has_told;
    const struct timeval *time = value;
    int result = SYSCALL(setsockopt, socket, level, option, value, size);
    if (result == 0 && level == SOL_SOCKET && option == SO_RCVTIMEO && !has_told &&
        (time->tv_sec || time->tv_usec) && is_guarded(socket)) {
        has_told = true;
        ASK("timeout");
    }
    return result;
}

/* It is told first, so that no client can come before the harness knows whose listener this is. */
int listen(int socket, int backlog) {
    union address address;
    socklen_t size = sizeof address;
    struct peer own;
    struct stat status;
    if (is_guarded(socket) && SYSCALL(getsockname, socket, &address, &size) == 0 &&
        describe(&address.any, size, &own) && fstat(socket, &status) == 0) {
        char inode[24];
        snprintf(inode, sizeof inode, "%llu", (unsigned long long)status.st_ino);
        ASK("listen", own.host, own.port, inode);
    }
    return SYSCALL(listen, socket, backlog);
}

/* `connect` gets only a number, and a user knows a host by its name. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found) {
    int error = REAL(getaddrinfo)(name, service, hints, found);
    if (error || !name || !run_folder[0]) return error;
    struct peer peer;
    for (const struct addrinfo *each = *found; each; each = each->ai_next) {
        bool is_new = each->ai_socktype == (*found)->ai_socktype &&
                      describe(each->ai_addr, each->ai_addrlen, &peer) && strcmp(name, peer.host);
        if (is_new && strcmp(name, "localhost")) ASK("name", name, peer.host);
    }
    return 0;
}
