/* ask UID NAME: as that user, asks an abstract Unix socket for its status, and prints the answer.
   Java cannot name such a socket. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (argc != 3 || strlen(argv[2]) >= sizeof address.sun_path || setuid(atoi(argv[1])) != 0) {
    return 2;
  }
  memcpy(address.sun_path + 1, argv[2], strlen(argv[2]));
  socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(argv[2]);
  int peer = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(peer, (struct sockaddr *)&address, length) != 0) {
    perror("connect");
    return 1;
  }
  send(peer, "s", 1, MSG_NOSIGNAL);
  for (char next; read(peer, &next, 1) == 1;) {
    putchar(next);
  }
  return 0;
}
