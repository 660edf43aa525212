package org.example.shelf

import androidx.compose.foundation.layout.Spacer
import androidx.compose.foundation.layout.height
import androidx.compose.foundation.layout.safeDrawingPadding
import androidx.compose.material3.CircularProgressIndicator
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.rememberCoroutineScope
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.res.painterResource
import androidx.compose.ui.text.input.KeyboardType
import androidx.compose.ui.unit.dp
import kotlinx.coroutines.launch

@Composable
fun LoginScreen(account: Account) {
    var email by rememberSaveable { mutableStateOf("") }
    var password by remember { mutableStateOf("") }
    var isWaiting by remember { mutableStateOf(false) }
    var problem by remember { mutableStateOf<String?>(null) }
    val scope = rememberCoroutineScope()

    Page(Modifier.safeDrawingPadding()) {
        Spacer(Modifier.height(64.dp))
        Surface(
            color = MaterialTheme.colorScheme.primary,
            shape = MaterialTheme.shapes.extraLarge
        ) {
            Icon(painterResource(R.drawable.logo), contentDescription = null)
        }
        Text("Shelf", style = MaterialTheme.typography.displaySmall)
        Text("Keep track of what you read.")
        Field("email", "Email", email, KeyboardType.Email) { text -> email = text }
        Field("password", "Password", password, KeyboardType.Password) { text -> password = text }
        Problem(problem)
        if (isWaiting) {
            CircularProgressIndicator()
        } else {
            WideButton("sign_in", "Sign in") {
                isWaiting = true
                scope.launch {
                    if (Server.accepts(email, password)) {
                        account.changeSession(signedIn = true)
                    } else {
                        problem = "That email and password do not match."
                        isWaiting = false
                    }
                }
            }
        }
    }
}
