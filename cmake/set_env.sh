# Source this in bash or zsh, in place of the Ascend toolkit's script of the same name.
ASCEND_HOME_PATH=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" > /dev/null && pwd)
export ASCEND_HOME_PATH
export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH"
export PATH="$ASCEND_HOME_PATH/bin:$PATH"
export ASC_DIR="${ASCEND_HOME_PATH%/tilehost/ascend}/cmake/ASC"
