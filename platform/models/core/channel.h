// One end of a socket pair. The simulation is over when the other end closes.
#ifndef PLATFORM_CHANNEL_H
#define PLATFORM_CHANNEL_H

#include <cerrno>
#include <cstdio>
#include <sys/socket.h>
#include <unistd.h>

namespace sigmote {

[[noreturn]] inline void leave() {
    std::fflush(nullptr);
    _exit(0);
}

class Channel {
  public:
    explicit Channel(int socket) : socket_(socket) {
    }

    void send(const void *data, size_t size) const {
        for (size_t done = 0; done < size;) {
            done += moved(
                ::send(socket_, static_cast<const char *>(data) + done, size - done, MSG_NOSIGNAL));
        }
    }

    void receive(void *data, size_t size) const {
        for (size_t done = 0; done < size;) {
            done += moved(recv(socket_, static_cast<char *>(data) + done, size - done, 0));
        }
    }

  private:
    static size_t moved(ssize_t result) {
        if (result == 0 || (result < 0 && errno != EINTR)) {
            leave();
        }
        return result < 0 ? 0 : result;
    }

    int socket_;
};

} // namespace sigmote

#endif
