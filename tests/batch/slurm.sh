#!/bin/bash
# Grades a class on a one-node Slurm cluster of its own, which listens on loopback only. Run it as root.
set -euo pipefail

# Slurm listens on the address of the host's name.
if [ "$(hostname)" != localhost ]; then
    # shellcheck disable=SC2016 # for the inner shell
    exec unshare --uts bash -c 'hostname localhost && exec bash "$0" "$@"' "$0" "$@"
fi
# shellcheck source=tests/batch/checks.sh
. "$(dirname "$0")/checks.sh"

start_cluster() {
    local port=$((20000 + $$ % 5000 * 2))
    mkdir state spool
    head -c 128 /dev/urandom >munge.key
    chmod 600 munge.key
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$scratch/munge.socket
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=labs Nodes=ALL Default=YES State=UP
END
    echo CgroupPlugin=cgroup/v1 >cgroup.conf
    export SLURM_CONF=$scratch/slurm.conf
    munged --foreground --force --socket munge.socket --key-file munge.key --pid-file munge.pid \
        --seed-file munge.seed >munged.log 2>&1 &
    background+=($!)
    eventually test -S munge.socket
    slurmctld -D >slurmctld.log 2>&1 &
    background+=($!)
    slurmd -D >slurmd.log 2>&1 &
    background+=($!)
    eventually sh -c 'sinfo --noheader | grep idle' || { tail ./*.log && false; }
}

# The folders' names must reach the tasks as text.
class="it's a \$(touch BREACH) class"
out="100% \"graded\" \`touch BREACH\`"

# grade OUT OPTION...
grade() {
    "$cugrade" batch 3 "$class" --seed 9 --out "$@"
}

same_as_local() {
    diff -r local "$1" && ! find . -name BREACH | grep .
}

queued_job() {
    squeue --noheader --format %F | sort -u | grep .
}

start_cluster
"$build/tests/batch/make_class" ordinary 9 "$class" local
echo 'not CUDA' >"$class/\$(touch BREACH).cu"
echo '%PDF-' >"$class/report.pdf"
check 'a local run' grade local

check 'a job array' grade "$out" --slurm --slurm-tasks 3
check 'it gives the same bytes' same_as_local "$out"
grade "$out" --slurm >again.log 2>&1
check 'nothing is submitted when nothing changed' sh -c 'grep "Graded 0; 10 unchanged" again.log && ! grep Submitted again.log'

grade lost --slurm --slurm-tasks 3 --sbatch=--hold >lost.log 2>&1 &
waiting=$!
eventually queued_job
job=$(queued_job)
scancel "${job}_1"
scontrol release "$job"
status=0
wait "$waiting" || status=$?
check 'a lost task is an error' test "$status" = 2
check 'its rows are for review' test "$(grep -c ',,100,review,.*Slurm task 1 ' lost/grades.csv)" = 3
grade lost --slurm >redone.log 2>&1
check 'a rerun grades only those' grep 'Graded 3; 7 unchanged' redone.log
check 'and gives the same bytes' same_as_local lost

"$cugrade" batch 3 "$class" --seed 9 --out left --slurm --sbatch=--hold >left.log 2>&1 &
waiting=$!
eventually queued_job
kill "$waiting"
wait "$waiting" || true
scontrol release "$(queued_job)"
grade left --slurm >resumed.log 2>&1
check 'a job outlives its batch, and a rerun merges it' grep 'Graded 0; 10 unchanged' resumed.log
check 'with the same bytes' same_as_local left

grade refused --slurm --sbatch=--partition=none >refused.log 2>&1 || true
check "sbatch's refusal is shown" grep 'sbatch failed: .*partition' refused.log
