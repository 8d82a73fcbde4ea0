/* Kills an app just after it has sent a 2xx, when the harness asks for that. */
#include "shared.h"

#include <arpa/inet.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

/* A signal from outside would race with the work that an app does right after it has answered. */
static ssize_t after_sending(int socket, const void *bytes, size_t size, ssize_t sent) {
    const char *text = bytes;
    if (!*crash_port || sent < 10 || size < 10 || memcmp(text, "HTTP/1.", 7) || text[9] != '2')
        return sent;
    /* The port is at the same place in both kinds of address. */
    struct sockaddr_in6 own = {0};
    getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    if (ntohs(own.sin6_port) == *crash_port) kill(getpid(), SIGKILL);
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
    if (!may_send(socket, flags, message->msg_name, message->msg_namelen)) return -1;
    ssize_t sent = REAL(sendmsg)(socket, message, flags);
    const struct iovec *parts = message->msg_iov;
    return sent > 0 ? after_sending(socket, parts->iov_base, parts->iov_len, sent) : sent;
}
