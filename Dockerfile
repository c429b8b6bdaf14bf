# A Linux with all that cugrade needs, for macOS. The repository is mounted, not copied, so your edits stay yours:
#
#   docker build -t cugrade .
#   docker run --rm -it -v "$PWD:/cugrade" cugrade make grade LAB=3
FROM debian:12-slim

COPY scripts/setup /tmp/setup
RUN sh /tmp/setup test && rm -rf /tmp/setup /var/lib/apt/lists/*

# The cache lasts from one container to the next.
ENV LANG=C.UTF-8 XDG_CACHE_HOME=/cugrade/build/cache
WORKDIR /cugrade
CMD ["bash"]
