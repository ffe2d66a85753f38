import QtQuick

// Ends after ten frames of a picture that is the same every time.
Window {
    id: window
    property int frames: 0
    width: 320; height: 320; visible: true
    onFrameSwapped: ++frames < 10 ? window.update() : Qt.quit()
    Grid {
        columns: 5
        Repeater {
            model: 25
            Item {
                width: 64; height: 64; clip: true
                Rectangle { anchors.fill: parent; color: Qt.hsla(index / 25, 1, 0.5, 0.8); rotation: 7 * index }
            }
        }
    }
}
