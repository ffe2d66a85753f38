import QtQuick

// Clipping keeps Qt from merging the rectangles into one draw.
Window {
    width: 320; height: 320; visible: true
    Grid {
        columns: 5
        Repeater {
            model: 25
            Item {
                width: 64; height: 64; clip: true
                Rectangle {
                    anchors.fill: parent; color: "teal"
                    NumberAnimation on rotation { to: 360; duration: 3000; loops: Animation.Infinite }
                }
            }
        }
    }
}
