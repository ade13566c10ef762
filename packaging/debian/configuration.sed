# Makes the packaged configuration from the one that `makespan init` writes.
2a ## The services cannot write in /etc, so keep all output in /var/lib/makespan. Secrets go in /etc/makespan/environment.
s|^store: |&/var/lib/makespan/|
s|^# export: {dir: |&/var/lib/makespan/|
/^#     cron: /a #     dir: /var/lib/makespan
