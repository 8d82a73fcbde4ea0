/* Notes where an app connects to, and kills it just after an answer when the harness asks. */
#include "shared.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

/* It is copied at the start, because some programs write their title over the environment. */
static char peers_path[1024];

__attribute__((constructor)) static void read_peers_path(void) {
    const char *path = getenv("ARCADE_EMULATOR_PEERS_FILE");
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return;
    snprintf(peers_path, sizeof peers_path, "%s", path);
    /* The mapping is never read. It tells the harness which command this process came from. */
    mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0);
    close(file);
}

/* A connection that lasts for one request is gone before anybody could list it. */
static void note_peer(int socket, const struct sockaddr *peer, socklen_t size) {
    int type = 0, port = 0;
    char host[sizeof(struct sockaddr_un)] = "", line[sizeof host + 16];
    getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (type != SOCK_STREAM) return;
    if (peer->sa_family == AF_INET) {
        const struct sockaddr_in *address = (const void *)peer;
        inet_ntop(AF_INET, &address->sin_addr, host, sizeof host);
        port = ntohs(address->sin_port);
    } else if (peer->sa_family == AF_INET6) {
        const struct sockaddr_in6 *address = (const void *)peer;
        inet_ntop(AF_INET6, &address->sin6_addr, host, sizeof host);
        port = ntohs(address->sin6_port);
    } else if (peer->sa_family == AF_UNIX) {
        int length = size - offsetof(struct sockaddr_un, sun_path);
        snprintf(host, sizeof host, "%.*s", length, ((const struct sockaddr_un *)peer)->sun_path);
    }
    int file = host[0] ? open(peers_path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0) return;
    raw_syscall(SYS_write, file, (long)line, snprintf(line, sizeof line, "%d %s\n", port, host), 0, 0, 0);
    close(file);
}

/* With _GNU_SOURCE the header declares the address as a union, hence the other name. */
int noting_connect(int socket, const struct sockaddr *peer, socklen_t size) __asm__("connect");
int noting_connect(int socket, const struct sockaddr *peer, socklen_t size) {
    int result = REAL(connect)(socket, peer, size), error = errno;
    if (peers_path[0] && (result == 0 || error == EINPROGRESS)) note_peer(socket, peer, size);
    errno = error;
    return result;
}

/* A signal from outside would race with the work that an app does right after it has answered. */
static ssize_t after_sending(int socket, const void *bytes, size_t size, ssize_t sent) {
    const char *text = bytes;
    if (!control->crash_port || sent < 10 || size < 10 || memcmp(text, "HTTP/1.", 7) || text[9] != '2')
        return sent;
    /* The port is at the same place in both kinds of address. */
    struct sockaddr_in6 own = {0};
    getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    if (ntohs(own.sin6_port) == control->crash_port) kill(getpid(), SIGKILL);
    return sent;
}

ssize_t write(int file, const void *bytes, size_t size) {
    return after_sending(file, bytes, size, REAL(write)(file, bytes, size));
}

ssize_t send(int socket, const void *bytes, size_t size, int flags) {
    return after_sending(socket, bytes, size, REAL(send)(socket, bytes, size, flags));
}

ssize_t writev(int file, const struct iovec *parts, int count) {
    ssize_t sent = REAL(writev)(file, parts, count);
    return sent > 0 ? after_sending(file, parts->iov_base, parts->iov_len, sent) : sent;
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    ssize_t sent = REAL(sendmsg)(socket, message, flags);
    const struct iovec *parts = message->msg_iov;
    return sent > 0 ? after_sending(socket, parts->iov_base, parts->iov_len, sent) : sent;
}

/* `write` is called from signal handlers, where `dlsym` is not safe. */
__attribute__((constructor)) static void find_write_early(void) {
    int error = errno;
    (void)!write(-1, "", 0);
    errno = error;
}
